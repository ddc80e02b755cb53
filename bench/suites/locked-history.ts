import { createLargeFeed } from '@calbus/testkit';
import { createRange, measureMedianMs, type ResultRow, RUN_COUNT, runWithCluster } from '../measure.ts';

const LOCKED_MONTH_COUNTS = [0, 1, 12, 24];

const formatMonthStart = (monthsAgo: number): string =>
  new Date(Date.UTC(2027, 11 - monthsAgo, 1)).toISOString().slice(0, 10);

const getMonth = (monthsAgo: number) => ({
  from: formatMonthStart(monthsAgo),
  to: formatMonthStart(monthsAgo - 1),
});

/** Times one open month's timesheet as the locked months before it accumulate. */
export function runLockedHistorySuite(): Promise<ResultRow[]> {
  return runWithCluster({}, async ({ feedServer, driver }) => {
    await driver.addCalendar(feedServer.serveFeed(createLargeFeed({ seriesCount: 2000 })).url);
    await driver.requestText('PUT', '/v1/timesheet/settings', {
      rules: [{ client: 'Acme' }],
      clients: [{ name: 'Acme', rates: [{ hourly: '100.00' }] }],
    });
    const getTimesheet = (monthsAgo: number) =>
      driver.requestText('GET', `/v1/timesheet?${new URLSearchParams(getMonth(monthsAgo))}`);

    const rows: ResultRow[] = [];
    let lockedEntryCount = 0;
    for (const monthsAgo of createRange(Math.max(...LOCKED_MONTH_COUNTS) + 1)) {
      if (monthsAgo > 0) {
        lockedEntryCount += JSON.parse(await getTimesheet(monthsAgo)).entries.length;
        await driver.requestText('POST', '/v1/timesheet/locks', {
          ...getMonth(monthsAgo),
          client: 'Acme',
          acknowledge: true,
        });
      }
      if (!LOCKED_MONTH_COUNTS.includes(monthsAgo)) continue;
      const durationMs = await measureMedianMs(RUN_COUNT, () => getTimesheet(0));
      rows.push({
        'locked months': monthsAgo,
        'locked entries': lockedEntryCount,
        "a month's timesheet ms": durationMs,
      });
    }
    return rows;
  });
}
