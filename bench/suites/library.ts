import { strictEqual } from 'node:assert';
import type * as calbusIcal from '@calbus/ical';
import { createLargeFeed, type LargeFeedOptions } from '@calbus/testkit';
import { expandWithIcalJs, STORED_WINDOW } from '../baseline/expand.ts';
import { mapConcurrently, measureMedianMs, type ResultRow, roundToThreeDigits } from '../measure.ts';

const FEEDS: [string, LargeFeedOptions][] = [
  ['2,000 Google events', { seriesCount: 2000 }],
  ['50 Google events', { seriesCount: 50 }],
  ['1,000 Outlook events', { seriesCount: 1000, provider: 'outlook' }],
  ['300 events, 90% recurring', { seriesCount: 300, recurringRatio: 0.9 }],
];

/** Compares the built `calbus/ical` with ical.js, from bytes to three years of occurrences. */
export async function runLibrarySuite(): Promise<ResultRow[]> {
  const { expand }: typeof calbusIcal = await import(new URL('../../dist/ical.js', import.meta.url).href);
  return mapConcurrently(1, FEEDS, async ([feed, options]) => {
    const bytes = createLargeFeed(options);
    const expandWithBaseline = () => expandWithIcalJs(bytes.toString(), STORED_WINDOW);
    const expandWithCalbus = () => expand(bytes, STORED_WINDOW);
    const occurrenceCount = (await expandWithCalbus()).occurrences.length;
    strictEqual(occurrenceCount, expandWithBaseline().length);
    const [baselineMs, calbusMs] = [
      await measureMedianMs(7, expandWithBaseline),
      await measureMedianMs(7, expandWithCalbus),
    ];
    return {
      feed,
      occurrences: occurrenceCount,
      'ical.js ms': baselineMs,
      'calbus ms': calbusMs,
      speedup: roundToThreeDigits(baselineMs / calbusMs),
    };
  });
}
