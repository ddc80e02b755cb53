import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import type { CalendarSnapshot } from './calendar-snapshots.ts';
import { buildSnapshotsTable } from './select-events.ts';

/** Returns the UIDs of series whose master has a CLASS other than PUBLIC, in `snapshots` or any later version. */
export async function loadPrivateSeriesUids(
  db: Database,
  snapshots: CalendarSnapshot[],
): Promise<Set<string | null>> {
  const { rows } = await sql<{ event: string }>`
    select event from ${buildSnapshotsTable(snapshots)}, lateral (
      select event from events
      where calendar_id = snapshots.id and removed_in > snapshots.version and not override and not archived
        and series is not null and linked and event ~ '"class":"(?!PUBLIC")'
    ) private_masters`.execute(db);
  return new Set(rows.flatMap(({ event }) => JSON.parse(event).uid ?? []));
}
