import type { TimesheetEntry, TimesheetLock } from '@calbus/protocol';
import { toEntry } from '../entries.ts';
import { getPriceKey, getWorkDate, type PriceLookup } from '../pricing.ts';
import { toWholeSeconds } from '../work-item.ts';
import type { AccountPrices, ProjectPrice } from './account-prices.ts';
import type { Account } from './accounts.ts';

/** Returns the entry that represents the account's work: its current one, or else the first that was locked. */
export function getSourceEntry({ segments, lines }: Account, getPrice: PriceLookup): TimesheetEntry {
  return segments[0] ? toEntry(segments[0], getPrice) : (lines[0]?.entry as TimesheetEntry);
}

/** Splits `seconds` by price. Within a scope it also splits them by project, since projects share a day or month. */
export function splitByPrice(account: Account, seconds: number, prices: AccountPrices) {
  const { client, scope, lines, segments, differenceSeconds } = account;
  const parts = new Map<string, ProjectPrice & { seconds: number }>();
  function addSeconds(price: ProjectPrice, addedSeconds: number): void {
    const key = `${getPriceKey(price)} ${scope && price.project}`;
    parts.getOrInsert(key, { ...price, seconds: 0 }).seconds += addedSeconds;
  }
  for (const segment of segments) addSeconds(prices.getSegmentPrice(account, segment), segment.billedSeconds);
  for (const { entry } of lines)
    addSeconds(prices.getLinePrice(client, entry), -toWholeSeconds(entry.billedMinutes));
  const [firstPart] = parts.values();
  if (firstPart) firstPart.seconds += seconds - differenceSeconds;
  return [...parts.values()].filter((part) => part.seconds !== 0);
}

/** Returns the entries that bill `seconds` of the account's difference on `date`. */
export function createCorrectionEntries(
  account: Account,
  seconds: number,
  { reviewId, date, correctedLock }: { reviewId: string; date: string; correctedLock: TimesheetLock },
  prices: AccountPrices,
): TimesheetEntry[] {
  const source = getSourceEntry(account, prices.terms.getPrice);
  const lockedEntry = account.lines[0]?.entry;
  const isPrivate = account.isPrivate || source.flags.includes('private');
  const { id: lockId, discountPercent } = correctedLock;
  return splitByPrice(account, seconds, prices).map(
    ({ rate, currency, isDaily, project, seconds: partSeconds }, index) => ({
      id: `${date}/${reviewId}/${index}`,
      date,
      start: null,
      end: null,
      title: source.title,
      client: account.client,
      project,
      billable: true,
      minutes: partSeconds / 60,
      overlapMinutes: 0,
      billedMinutes: partSeconds / 60,
      rate,
      ...(isDaily && { billedDays: 0 }),
      amount: null,
      currency,
      flags: [
        'correction',
        ...(isPrivate ? (['private'] as const) : []),
        ...(rate === null ? (['no_rate'] as const) : []),
      ],
      // The locked reference keeps the correction in this account if the occurrence no longer exists.
      occurrence: (lockedEntry ?? source).occurrence,
      adjustment: null,
      manualEntryId: source.manualEntryId,
      correction: {
        reviewId,
        lockId,
        date: getWorkDate(source),
        ...(discountPercent && { discountPercent }),
      },
    }),
  );
}
