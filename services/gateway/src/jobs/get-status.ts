import { type Bus, FETCH_STREAM, getStreamInfo, type Heartbeat, PARSE_STREAM } from '@calbus/bus';
import { getLaneDepths } from '@calbus/jobs';
import type { Status } from '@calbus/protocol';
import { type Database, getActiveKeyIds } from '@calbus/store';
import { sql } from 'kysely';
import type { Command } from '../commands/command.ts';

const THROUGHPUT_WINDOW_SECONDS = 60;

async function getThroughput(db: Database, userId: string | undefined): Promise<Status['throughput']> {
  // `user_id` is cast to text so that the planner does not use the index of all of the user's jobs.
  const { rows } = await sql<{ state: string; job_count: number }>`
    select state, count(*) as job_count from jobs
    where ended_at > now() - ${THROUGHPUT_WINDOW_SECONDS} * interval '1 second' ${userId ? sql`and user_id::text = ${userId}` : sql``}
    group by state
  `.execute(db);
  const countsByState = Object.fromEntries(rows.map(({ state, job_count }) => [state, job_count]));
  return { seconds: THROUGHPUT_WINDOW_SECONDS, done: 0, failed: 0, cancelled: 0, ...countsByState };
}

async function getBacklog(bus: Bus): Promise<Status['backlog']> {
  const [fetchStream, parseStream] = await Promise.all([
    getStreamInfo(bus, FETCH_STREAM),
    getStreamInfo(bus, PARSE_STREAM),
  ]);
  return { fetch: fetchStream.state.messages, parse: parseStream.state.messages };
}

function summarizeServices(heartbeats: Heartbeat[]): Status['services'] {
  const heartbeatsByService = Map.groupBy(heartbeats, ({ service }) => service);
  return [...heartbeatsByService.keys()].sort().map((service) => {
    const instances = heartbeatsByService.get(service) as Heartbeat[];
    const sumField = (field: 'slots' | 'slotsInUse'): number =>
      instances.reduce((sum, instance) => sum + instance[field], 0);
    return {
      service,
      processes: instances.length,
      slotsInUse: sumField('slotsInUse'),
      slots: sumField('slots'),
    };
  });
}

export const getStatus: Command<'getStatus'> = async (
  { db, bus, health, settings, getLiveProcesses },
  { userId, admin },
) => {
  const userIdFilter = admin ? undefined : userId;
  const [lanes, throughput, backlog] = await Promise.all([
    getLaneDepths(db, userIdFilter),
    getThroughput(db, userIdFilter),
    admin && health.isBusUp ? getBacklog(bus).catch(() => null) : null,
  ]);
  return {
    lanes: lanes.map((lane) => ({ ...lane, capacity: settings.CALBUS_QUEUE_CAPACITY })),
    backlog,
    throughput,
    services: admin ? summarizeServices(getLiveProcesses()) : [],
    secretsInUse: admin ? (await getActiveKeyIds(db)).length : null,
    timeZoneDataVersion: process.versions.tz as string,
  };
};
