import type { TimesheetCharge, TimesheetEntry } from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import { containsDate, getMonth } from '../local-days.ts';
import type { LockIndex } from '../locks/lock-index.ts';
import { getWorkDate } from '../pricing.ts';
import { type BilledItem, isEntry } from '../totals.ts';
import { computeFactsDigest, parseReviewId } from './review-id.ts';
import type { ReviewList } from './review-list.ts';

/** An ID continues with the day to which counting moves the item, so that every period can find that day. */
const ID_PREFIX = 'unbilled-';

/** Returns the latest counted day by the digest of an item's facts. */
function indexCountedDates({ decisions }: ReviewList): Map<string, string> {
  const ids = [...decisions.keys()].filter((id) => id.startsWith(ID_PREFIX) && decisions.get(id) === 'count');
  return new Map(
    ids
      .sort()
      .map(parseReviewId)
      .map(({ prefix, digest }) => [digest, prefix.slice(ID_PREFIX.length)]),
  );
}

/** The entries of one correction, or the fees of one month, have the same key, and move together. */
const getItemKey = (item: BilledItem): string =>
  `${item.date} ${(isEntry(item) ? item.correction?.reviewId : item.month) ?? item.id}`;

function describeItem(item: BilledItem) {
  if (!isEntry(item)) return { title: item.title ?? `Retainer for ${item.month}` };
  const { title, occurrence } = item;
  return { title: `Correction: ${title}`, occurrence };
}

/**
 * Asks about the open corrections and charges before the period that no invoice may ever cover, and changes the `date`
 * of those that the user has counted. The move is the same for every period, so adjacent periods still sum to the whole.
 */
export function carryUnbilledItems(
  openEntries: TimesheetEntry[],
  openCharges: TimesheetCharge[],
  lockIndex: LockIndex,
  { reviewList, nameNormalizer, period }: CalculationContext,
): void {
  const countedDatesByDigest = indexCountedDates(reviewList);
  const usedRetainers = new Set(
    openEntries
      .filter(({ includedMinutes, date }) => includedMinutes && containsDate(period, date))
      .map((entry) => `${getMonth(getWorkDate(entry))} ${entry.client}`),
  );
  // Before a client's first lock, charges may have been invoiced without calbus.
  const isDue = (item: BilledItem): boolean =>
    isEntry(item) ||
    usedRetainers.has(`${item.month} ${item.client}`) ||
    lockIndex.listLocks(item.client).some(({ lock }) => lock.to <= item.date);

  const items = [...openEntries.filter(({ correction }) => correction), ...openCharges];
  for (const group of Map.groupBy(items, (item) => `${getItemKey(item)} ${item.client}`).values()) {
    const firstItem = group[0] as BilledItem;
    const client = firstItem.client as string;
    const facts = [nameNormalizer.getClientKey(client), getItemKey(firstItem)];
    const addQuestion = (targetDate: string, isCounted: boolean): void =>
      reviewList.addQuestion({
        id: reviewList.createId(ID_PREFIX + targetDate, facts),
        code: 'unbilled_item',
        client,
        isCounted,
        dates: [firstItem.date],
        ...describeItem(firstItem),
        detail: `Count it to move it to ${targetDate}.`,
      });

    const countedDate = countedDatesByDigest.size > 0 && countedDatesByDigest.get(computeFactsDigest(facts));
    if (countedDate) {
      const date = lockIndex.findOpenDate(client, countedDate);
      if (containsDate(period, firstItem.date) || containsDate(period, date))
        addQuestion(countedDate, containsDate(period, date));
      for (const item of group) item.date = date;
    }
    if (firstItem.date >= period.from || !isDue(firstItem)) continue;
    const firstOpenDate = lockIndex.findOpenDate(client, period.from);
    if (firstOpenDate < period.to) addQuestion(firstOpenDate, false);
  }
}
