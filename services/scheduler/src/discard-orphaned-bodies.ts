import { type Bus, discardBody, formatDispatchKey, listStoredBodies } from '@calbus/bus';
import type { Database } from '@calbus/store';

/** Purges the chunks of dispatches that have ended, which remain if a worker crashed or never started. */
export async function discardOrphanedBodies(db: Database, bus: Bus): Promise<void> {
  const dispatchKeys = await listStoredBodies(bus);
  if (dispatchKeys.length === 0) return;
  const jobIds = dispatchKeys.map((dispatchKey) => dispatchKey.split('.')[0] as string);
  const jobs = await db
    .selectFrom('jobs')
    .select(['id', 'epoch', 'ended_at'])
    .where('id', 'in', jobIds)
    .execute();
  const liveKeys = new Set(
    jobs.filter(({ ended_at }) => !ended_at).map(({ id, epoch }) => formatDispatchKey(id, epoch)),
  );
  for (const dispatchKey of dispatchKeys) if (!liveKeys.has(dispatchKey)) discardBody(bus, dispatchKey);
}
