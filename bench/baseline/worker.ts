import { hash } from 'node:crypto';
import { Worker } from 'bullmq';
import { request } from 'undici';
import { pool, QUEUE_NAME, redisConnection } from './connections.ts';
import { type BaselineOccurrence, expandWithIcalJs, STORED_WINDOW } from './expand.ts';

const ROWS_PER_INSERT = 2000;

const INSERT_OCCURRENCES_SQL = `
  insert into occurrences select $1, * from unnest(
    $2::text[], $3::timestamptz[], $4::timestamptz[], $5::bool[], $6::text[], $7::text[], $8::text[], $9::text[], $10::json[]
  )`;

function toColumnArrays(rows: BaselineOccurrence[]): unknown[][] {
  return [
    rows.map(({ uid }) => uid),
    rows.map(({ start }) => start.toISOString()),
    rows.map(({ end }) => end.toISOString()),
    ...(['allDay', 'summary', 'description', 'location', 'organizer'] as const).map((name) =>
      rows.map((row) => row[name]),
    ),
    rows.map(({ attendees }) => JSON.stringify(attendees)),
  ];
}

async function syncCalendar(calendarId: string): Promise<void> {
  const [calendar] = (await pool.query('select * from calendars where id = $1', [calendarId])).rows;
  const response = await request(calendar.url, {
    headers: calendar.etag ? { 'if-none-match': calendar.etag } : {},
  });
  const text = await response.body.text();
  const bodyHash = response.statusCode === 304 ? calendar.hash : hash('sha256', text);
  const markSyncedSql = 'update calendars set etag = $2, hash = $3, synced_at = now() where id = $1';
  const markSyncedParams = [calendarId, response.headers.etag, bodyHash];
  if (bodyHash === calendar.hash) return void (await pool.query(markSyncedSql, markSyncedParams));

  const occurrences = expandWithIcalJs(text, STORED_WINDOW);
  const client = await pool.connect();
  try {
    await client.query('begin');
    await client.query('delete from occurrences where calendar_id = $1', [calendarId]);
    while (occurrences.length > 0)
      await client.query(INSERT_OCCURRENCES_SQL, [
        calendarId,
        ...toColumnArrays(occurrences.splice(0, ROWS_PER_INSERT)),
      ]);
    await client.query(markSyncedSql, markSyncedParams);
    await client.query('commit');
  } finally {
    client.release();
  }
}

const worker = new Worker<string>(QUEUE_NAME, (job) => syncCalendar(job.data), {
  connection: redisConnection,
  concurrency: 16,
  lockDuration: 300_000,
});
await worker.waitUntilReady();
process.send?.('ready');
