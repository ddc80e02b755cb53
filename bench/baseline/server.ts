import { Queue, QueueEvents } from 'bullmq';
import Fastify from 'fastify';
import { pool, QUEUE_NAME, redisConnection } from './connections.ts';

await pool.query(`
  create table calendars (id uuid primary key default gen_random_uuid(), url text, etag text, hash text, synced_at timestamptz);
  create table occurrences (
    calendar_id uuid, uid text, start timestamptz, "end" timestamptz, "allDay" bool,
    summary text, description text, location text, organizer text, attendees json
  );
  create index on occurrences (calendar_id, start);
`);

const queue = new Queue<string>(QUEUE_NAME, {
  connection: redisConnection,
  defaultJobOptions: { attempts: 4 },
});
const queueEvents = new QueueEvents(QUEUE_NAME, { connection: redisConnection });
await queueEvents.waitUntilReady();

/** Final states by job ID. They are read from the event stream, which is cheaper than querying Redis for each job. */
const finalStates = new Map<string, PromiseWithResolvers<string>>();
function getFinalState(jobId: string): PromiseWithResolvers<string> {
  return finalStates.getOrInsertComputed(jobId, () => Promise.withResolvers());
}
queueEvents.on('completed', ({ jobId }) => getFinalState(jobId).resolve('done'));
queueEvents.on('failed', ({ jobId, failedReason }) => getFinalState(jobId).resolve(failedReason));

async function enqueueSync(calendarId: string): Promise<object> {
  return { calendar: { id: calendarId }, job: { id: (await queue.add(QUEUE_NAME, calendarId)).id } };
}

type IdRoute = { Params: { id: string } };

const app = Fastify();
app.post<{ Body: { url: string } }>('/v1/calendars', async ({ body }) => {
  const { rows } = await pool.query('insert into calendars (url) values ($1) returning id', [body.url]);
  return enqueueSync(rows[0].id);
});
app.post<IdRoute>('/v1/calendars/:id/refresh', ({ params }) => enqueueSync(params.id));
app.get<IdRoute>('/v1/jobs/:id', async ({ params }) => ({
  job: { state: await getFinalState(params.id).promise },
}));
app.get<{ Querystring: Record<string, string> }>('/v1/occurrences', async ({ query }) => {
  const { rows } = await pool.query(
    'select * from occurrences where calendar_id = $1 and start < $3 and "end" > $2 order by start',
    [query.calendar, query.from, query.to],
  );
  return { items: rows, next: null };
});
process.send?.(await app.listen({ host: '127.0.0.1', port: 0 }));
