import { type Database, openDatabase } from '@calbus/store';
import { createLargeFeed } from '@calbus/testkit';
import { sql } from 'kysely';
import {
  type BenchContext,
  createRange,
  measureMedianMs,
  type ResultRow,
  roundToThreeDigits,
  runWithCluster,
} from '../measure.ts';

const CALENDAR_COUNT = 100_000;
const COPIES_PER_BATCH = 5000;
const RUN_COUNT = 15;

/** Inserts CALENDAR_COUNT copies of a calendar and its rows. Syncing that many would store the same rows far more slowly. */
async function copyCalendar(db: Database, calendarId: string): Promise<void> {
  const tables = await db.introspection.getTables();
  const formatColumnList = (table: string, excludedColumns: string[]): string =>
    (tables.find(({ name }) => name === table)?.columns ?? [])
      .map(({ name }) => name)
      .filter((name) => !excludedColumns.includes(name))
      .join();
  const calendarColumns = formatColumnList('calendars', ['id', 'position', 'url_digest']);
  const childTableInserts = ['events', 'versions', 'manifest_pages'].map((table) => {
    const columns = formatColumnList(table, ['calendar_id']);
    return `copied_${table} as (insert into ${table} (calendar_id, ${columns})
      select copies.id, ${columns} from copies, ${table} where calendar_id = '${calendarId}' order by copies.id)`;
  });
  for (const _ of createRange(CALENDAR_COUNT / COPIES_PER_BATCH)) {
    await sql
      .raw(`with copies as (
          insert into calendars (${calendarColumns}) select ${calendarColumns} from calendars, generate_series(1, ${COPIES_PER_BATCH})
          where id = '${calendarId}' returning id
        ), ${childTableInserts.join()} select`)
      .execute(db);
  }
  await sql`vacuum analyze`.execute(db);
  await sql`checkpoint`.execute(db);
}

async function measureSyncsAndQueries({ feedServer, driver }: BenchContext): Promise<Record<string, number>> {
  const feeds = createRange(2 * RUN_COUNT).map((seed) =>
    feedServer.serveFeed(
      createLargeFeed({ seriesCount: 2000, seed }),
      createLargeFeed({ seriesCount: 2000, seed, editedRatio: 0.01 }),
    ),
  );
  const calendarIds: string[] = [];
  return {
    'first sync of 2,000 events': await measureMedianMs(RUN_COUNT, async (runIndex) =>
      calendarIds.push(await driver.addCalendar(feeds[runIndex]?.url as string)),
    ),
    '1% edited': await measureMedianMs(RUN_COUNT, (runIndex) =>
      driver.refreshCalendar(calendarIds[runIndex] as string),
    ),
    'first query of a month': await measureMedianMs(RUN_COUNT, (runIndex) =>
      driver.queryMonth(calendarIds[runIndex] as string),
    ),
  };
}

export function runFullDatabaseSuite(): Promise<ResultRow[]> {
  return runWithCluster({}, async (context) => {
    await measureSyncsAndQueries(context);
    const emptyTimings = await measureSyncsAndQueries(context);
    const db = openDatabase(context.cluster.database.url, { queryTimeoutMs: 600_000 });
    await copyCalendar(
      db,
      await context.driver.addCalendar(
        context.feedServer.serveFeed(createLargeFeed({ seriesCount: 50 })).url,
      ),
    );
    const { rows } = await sql<{ count: number }>`select count(*) from events`.execute(db);
    await db.destroy();
    await measureSyncsAndQueries(context);
    return Object.entries(await measureSyncsAndQueries(context)).map(([task, durationMs]) => ({
      task,
      'empty ms': emptyTimings[task] as number,
      [`with ${rows[0]?.count} events ms`]: durationMs,
      slowdown: roundToThreeDigits(durationMs / (emptyTimings[task] as number)),
    }));
  });
}
