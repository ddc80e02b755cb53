import { readFileSync } from 'node:fs';
import pg from 'pg';

const DAY_MS = 86_400_000;

/** A GET request and the release's response: one line of answers.jsonl. */
export interface RecordedResponse {
  /** A key of `FixtureInputs.credentials`. */
  caller: string;
  path: string;
  status: number;
  body: unknown;
}

/** inputs.json: the release's inputs, and the values that it returns only once. The secrets are test-only. */
export interface FixtureInputs {
  commit: string;
  recordedAt: string;
  env: { CALBUS_SECRET: string; CALBUS_ADMIN_TOKEN: string };
  /** Request headers by caller. */
  credentials: Record<string, Record<string, string>>;
  signInCode: string;
  feedAuth: { username: string; password: string };
  urls: Record<string, string>;
  /** Feed bodies by name. */
  feeds: Record<string, string>;
  calendarIds: Record<string, string>;
  unfinishedJobIds: Record<string, string>;
  webhooks: Record<string, { id: string; url: string; secret: string }>;
}

export interface LoadedFixture {
  inputs: FixtureInputs;
  /** The contents of answers.jsonl, adjusted for the columns that `loadFixture` shifts. */
  recordedResponses: RecordedResponse[];
  /** The row count of each table of the release's schema, before any migration. */
  rowCounts: Record<string, number>;
}

export function getFixtureUrl(release: string, fileName: string): URL {
  return new URL(`./${release}/${fileName}`, import.meta.url);
}

// Loading shifts these columns by the time since the recording, so that the test has the same result on any
// date. That happens before the migrations run, so the names stay those of the release's schema.

/** Unshifted, sessions, the host pause, the backoff and the ETag would expire, and scheduled refreshes start. */
const DEADLINE_COLUMNS = [
  ['sessions', 'expires_at'],
  ['host_pauses', 'until'],
  ['webhooks', 'rests_until'],
  ['calendars', 'next_refresh_at'],
  ['calendars', 'downloaded_at'],
];

/** A row that was due at `recordedAt` is due at load time, even if the clock is earlier than `recordedAt`. */
const DUE_COLUMNS = [
  ['jobs', 'not_before'],
  ['webhooks', 'due_at'],
  ['webhook_deliveries', 'due_at'],
];

/** Loads the database that `release` wrote into the empty database at `databaseUrl`. */
export async function loadFixture(release: string, databaseUrl: string): Promise<LoadedFixture> {
  const readFixtureFile = (fileName: string) => readFileSync(getFixtureUrl(release, fileName), 'utf8');
  const inputs: FixtureInputs = JSON.parse(readFixtureFile('inputs.json'));
  const elapsedMs = Date.now() - Date.parse(inputs.recordedAt);
  // The extra day keeps every deadline after the end of the test, however slowly it runs.
  const deadlineShiftMs = elapsedMs + DAY_MS;
  const elapsedDays = Math.max(Math.ceil(elapsedMs / DAY_MS), 0);
  const rowCounts: Record<string, number> = {};

  const client = new pg.Client(databaseUrl);
  await client.connect();
  async function shiftColumns(columns: string[][], shiftMs: number): Promise<void> {
    for (const [table, column] of columns) {
      await client.query(`update ${table} set ${column} = ${column} + $1 * interval '1 ms'`, [shiftMs]);
    }
  }
  try {
    await client.query(readFixtureFile('database.sql'));
    const tables = await client.query("select tablename from pg_tables where schemaname = 'public'");
    for (const { tablename } of tables.rows) {
      rowCounts[tablename] = (await client.query(`select from ${tablename}`)).rowCount ?? 0;
    }
    await shiftColumns(DEADLINE_COLUMNS, deadlineShiftMs);
    await shiftColumns(DUE_COLUMNS, elapsedMs);
    // A published feed's window is relative to today, and must still contain the events.
    await client.query('update published_feeds set past_days = past_days + $1', [elapsedDays]);
  } finally {
    await client.end();
  }

  function shiftField(key: string, value: unknown): unknown {
    const shiftInstant = (shiftMs: number) => new Date(Date.parse(value as string) + shiftMs).toISOString();
    if (value === null) return value;
    if (key === 'nextRefreshAt') return shiftInstant(deadlineShiftMs);
    if (key === 'nextAttemptAt') return shiftInstant(elapsedMs);
    return key === 'pastDays' ? (value as number) + elapsedDays : value;
  }
  const lines = readFixtureFile('answers.jsonl').trimEnd().split('\n');
  return { inputs, recordedResponses: lines.map((line) => JSON.parse(line, shiftField)), rowCounts };
}
