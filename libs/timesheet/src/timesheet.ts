import type {
  LockDifference,
  LockedLineItem,
  LockWithLineItems,
  ReviewCode,
  Timesheet,
  TimesheetConflict,
  TimesheetEntry,
} from '@calbus/protocol';
import { type Allocation, allocateTime } from './allocate-time.ts';
import { compareByDateAndStart, toEntry } from './entries.ts';
import { loadPeriod } from './load-period.ts';
import { containsDate, formatEpochSeconds, listMonths } from './local-days.ts';
import type { LockableTimesheet } from './locks/create-lock.ts';
import { calculateDifferenceTotals, isComparableFee } from './locks/difference-totals.ts';
import { findLockDifferences } from './locks/lock-differences.ts';
import { getLockedEntryId, LockIndex } from './locks/lock-index.ts';
import type { OccurrenceReader } from './occurrence-reader.ts';
import type { Overlap, OverlapParticipant } from './overlaps.ts';
import { assignAmounts } from './pricing.ts';
import { reviewCreditedPrices } from './review/credited-prices.ts';
import { reviewInputs } from './review/input-questions.ts';
import type { ReviewQuestion } from './review/review-list.ts';
import { carryUnbilledItems } from './review/unbilled-items.ts';
import { reviewUnratedOverage } from './review/unrated-time.ts';
import { findStaleCalendars } from './stale-calendars.ts';
import { BillingTerms } from './terms/billing-terms.ts';
import { getLockedCharges, listOpenCharges } from './terms/charges.ts';
import { createDiscounts, createPercentLookup } from './terms/discounts.ts';
import { type TimesheetRequest, validatePeriod } from './timesheet-request.ts';
import { type BilledItem, calculateTotals } from './totals.ts';
import { compareText, type DaySegment } from './work-item.ts';

function toConflict(overlap: Overlap, isClientVisible: (client: string) => boolean): TimesheetConflict {
  const { date, span, seconds, winner, loser } = overlap;
  const toVisibleParticipant = ({ entryId, client, title }: OverlapParticipant) =>
    client !== null && isClientVisible(client) ? { entryId, client, title } : null;
  const [start = null, end = null] = span?.map(formatEpochSeconds) ?? [];
  return {
    date,
    start,
    end,
    minutes: seconds / 60,
    winner: toVisibleParticipant(winner),
    loser: toVisibleParticipant(loser),
  };
}

function getLockedEntries(
  { lock, lines }: LockWithLineItems,
  privateLines: Set<LockedLineItem>,
): TimesheetEntry[] {
  return lines.map((line) => {
    const { entry } = line;
    const flags = new Set(entry.flags);
    if (privateLines.has(line) && entry.adjustment?.title === undefined) flags.add('private');
    return {
      ...entry,
      id: getLockedEntryId(lock, entry.id),
      client: lock.client,
      flags: [...flags.add('locked')],
    };
  });
}

const toCorrectionLine = (entry: TimesheetEntry): LockedLineItem => ({ entry, spans: [] });

const compareLines = (a: LockedLineItem, b: LockedLineItem): number =>
  compareByDateAndStart(a.entry, b.entry);

const compareByDate = (a: { date: string }, b: typeof a): number => compareText(a.date, b.date);

function listDifferences(
  locks: LockWithLineItems[],
  { segments, lockedSegments }: Allocation,
  terms: BillingTerms,
  isClientVisible: (client: string | null) => boolean,
): LockDifference[] {
  if (locks.length === 0) return [];
  const unlockedEntries = terms.createUnlockedEntries(segments, 'settings');
  const toCurrentEntry = (segment: DaySegment): TimesheetEntry =>
    unlockedEntries.get(segment) ?? toEntry(segment, terms.getPrice);
  const segmentsByIdentity = Map.groupBy(
    [...lockedSegments.values()].flat(),
    ({ workItem }) => workItem.identity,
  );
  const findVisibleEntries = (identity: string): TimesheetEntry[] =>
    (segmentsByIdentity.get(identity) ?? [])
      .filter(({ workItem }) => isClientVisible(workItem.client))
      .map(toCurrentEntry);
  return locks.flatMap((lockWithLines) => {
    const currentEntries = (lockedSegments.get(lockWithLines.lock.id) ?? []).map(toCurrentEntry);
    assignAmounts(currentEntries);
    return findLockDifferences(lockWithLines, currentEntries, findVisibleEntries);
  });
}

const LOCKED_DAY_CODES: ReviewCode[] = [
  'lock_difference',
  'retainer_due',
  'lock_balance',
  'retainer_changed',
  'vanished_time',
  'removed_time',
  'outdated_copy',
  'orphaned_adjustment',
];

/** On locked days a question can only cause a difference, so it is listed only if it explains one. */
function isQuestionRelevant({ code, client, dates }: ReviewQuestion, lockIndex: LockIndex): boolean {
  if (!dates || LOCKED_DAY_CODES.includes(code)) return true;
  return dates.some((date) => !lockIndex.findLock(client, date));
}

/** Returns the timesheet, and the line items to store if its period is locked for `request.client`. */
export async function buildLockableTimesheet(
  request: TimesheetRequest,
  readOccurrences: OccurrenceReader,
): Promise<LockableTimesheet> {
  validatePeriod(request);
  const { from, to, settings } = request;
  const { context, ...loadedItems } = await loadPeriod(request, readOccurrences);
  const { days, nameNormalizer, reviewList } = context;
  const lockIndex = new LockIndex(request.locks ?? [], nameNormalizer);
  const terms = new BillingTerms(request, lockIndex, context);
  const allocation = await allocateTime(loadedItems, lockIndex, terms, context);

  const client = nameNormalizer.normalizeClient(request.client ?? null);
  const isClientVisible = (name: string | null): boolean => client === null || name === client;
  const isInPeriod = ({ date }: { date: string }): boolean => containsDate(request, date);
  const locks = lockIndex.locks.filter(
    ({ lock }) => isClientVisible(lock.client) && lock.from < to && lock.to > from,
  );
  const lockedEntries = locks
    .flatMap((lock) => getLockedEntries(lock, allocation.privateLines))
    .filter(isInPeriod);
  const isListed = (item: BilledItem): boolean => isInPeriod(item) && isClientVisible(item.client);
  const lockedCharges = locks.flatMap(({ lock }) => getLockedCharges(lock)).filter(isInPeriod);

  // Under a contract, an entry's amount depends on open entries outside the period.
  const isPriced = ({ date, workItem }: DaySegment): boolean =>
    isClientVisible(workItem.client) && (isInPeriod({ date }) || terms.hasContract(workItem.client));
  const pricedLines = [
    ...allocation.corrections.map(toCorrectionLine),
    ...allocation.openSegments
      .filter(isPriced)
      .map((segment) => ({ entry: toEntry(segment, terms.getPrice), spans: segment.allocatedSpans })),
  ].sort(compareLines);
  const { balanceEntries, usages } = terms.assignQuantities(pricedLines.map(({ entry }) => entry));
  const allLines = [...pricedLines, ...balanceEntries.map(toCorrectionLine)];
  const allCharges = [...terms.openFees, ...listOpenCharges(request.charges ?? [], lockIndex, context)];
  carryUnbilledItems(
    allLines.map(({ entry }) => entry),
    allCharges,
    lockIndex,
    context,
  );
  const lines = allLines.filter(({ entry }) => isListed(entry)).sort(compareLines);
  const openEntries = lines.map(({ entry }) => entry);
  assignAmounts(openEntries, lockedEntries);
  reviewUnratedOverage(openEntries, context);
  const entries = [...lockedEntries, ...openEntries].sort(compareByDateAndStart);

  const openCharges = allCharges.filter(isListed);
  reviewCreditedPrices(request.creditedLocks ?? [], [...openEntries, ...openCharges], lockIndex, context);
  const getPercent = createPercentLookup(settings.clients, lockIndex);
  const discounts = createDiscounts([...openEntries, ...openCharges], getPercent);
  const charges = [...lockedCharges, ...openCharges, ...discounts].sort(compareByDate);

  const differences = listDifferences(locks, allocation, terms, isClientVisible)
    .filter((difference) => isInPeriod(difference) || (difference.after && isInPeriod(difference.after)))
    .sort(compareByDate);
  const currentFees = terms
    .listCurrentFees()
    .filter((fee) => isListed(fee) && isComparableFee(fee, lockIndex));
  const lockedDays = { entries: lockedEntries, charges: lockedCharges, currentFees };
  const months = listMonths(request);
  const staleCalendars = findStaleCalendars(
    context.calendars,
    days.parseInstant(to) * 1000,
    context.nowSeconds * 1000,
  );
  reviewInputs(staleCalendars, context);

  const timesheet: Timesheet = {
    from,
    to,
    timeZone: days.timeZone,
    author: settings.author ?? null,
    client,
    ...reviewList.toItems(client, (question) => isQuestionRelevant(question, lockIndex)),
    entries,
    charges,
    totals: calculateTotals([...entries, ...charges]),
    retainers: usages.filter((usage) => isClientVisible(usage.client) && months.includes(usage.month)),
    conflicts: allocation.overlaps
      .filter(isInPeriod)
      .map((overlap) => toConflict(overlap, isClientVisible))
      .filter(({ winner, loser }) => winner ?? loser)
      .sort(compareByDateAndStart),
    leftOut: loadedItems.leftOut
      .filter((exclusion) => isClientVisible(exclusion.client))
      .sort(compareByDateAndStart),
    staleCalendars,
    locks: locks.map(({ lock }) => lock),
    differences,
    differenceTotals: calculateDifferenceTotals(differences, lockedDays, settings.clients, lockIndex),
  };
  return {
    timesheet,
    lines,
    clientSettings: settings.clients.find(({ name }) => name === client),
    rolloverMonths: usages.filter((usage) => usage.client === client && terms.hasRollover(usage)),
  };
}

/** Calculates hours and amounts. `readOccurrences` must omit a sample calendar as `omitSampleCalendars` does. */
export async function buildTimesheet(
  request: TimesheetRequest,
  readOccurrences: OccurrenceReader,
): Promise<Timesheet> {
  return (await buildLockableTimesheet(request, readOccurrences)).timesheet;
}
