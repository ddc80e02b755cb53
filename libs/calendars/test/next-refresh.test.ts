import { expect, it } from 'vitest';
import { calculateNextRefreshTime } from '../src/next-refresh.ts';

const now = new Date('2026-03-02T12:00:00Z');
const getTimeMinutesAgo = (minutes) => new Date(now.getTime() - minutes * 60_000);
const defaultSchedule = { auto_refresh: true, refresh_seconds: null, failures: 0, last_change_at: now };

function getRefreshDelayMinutes(fields, { freshnessSeconds = 0, random = 0.5 } = {}) {
  return Math.round(
    (calculateNextRefreshTime({ ...defaultSchedule, ...fields }, now, freshnessSeconds, random) - now) /
      60_000,
  );
}

it('grows from 5 to 30 minutes while a feed is unchanged, jitter included', () => {
  expect(getRefreshDelayMinutes({}, { random: 0 })).toBe(5);
  expect(getRefreshDelayMinutes({ last_change_at: getTimeMinutesAgo(150) })).toBe(15);
  expect(getRefreshDelayMinutes({ last_change_at: getTimeMinutesAgo(100_000) }, { random: 1 })).toBe(30);
});

it('applies the feed interval and HTTP freshness within those bounds, unless refresh_seconds is set', () => {
  expect(getRefreshDelayMinutes({ feed_refresh_seconds: 900 })).toBe(15);
  expect(getRefreshDelayMinutes({}, { freshnessSeconds: 1200 })).toBe(20);
  expect(getRefreshDelayMinutes({ feed_refresh_seconds: 86_400 }, { random: 1 })).toBe(30);
  expect(getRefreshDelayMinutes({ refresh_seconds: 120, feed_refresh_seconds: 900 })).toBe(2);
});

it('doubles with each failure, up to four hours', () => {
  expect([1, 2, 2000].map((failures) => getRefreshDelayMinutes({ refresh_seconds: 600, failures }))).toEqual([
    20, 40, 240,
  ]);
  expect(getRefreshDelayMinutes({ refresh_seconds: 86_400, failures: 3 })).toBe(1440);
});
