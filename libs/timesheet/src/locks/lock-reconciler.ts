import type { TimesheetEntry } from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import { containsDate } from '../local-days.ts';
import { type Overlap, type ReservedInterval, toParticipant } from '../overlaps.ts';
import { getWorkDate } from '../pricing.ts';
import { type DaySegment, toWholeSeconds } from '../work-item.ts';
import type { AccountPrices } from './account-prices.ts';
import type { Account } from './accounts.ts';
import { createCorrectionEntries, getSourceEntry, splitByPrice } from './corrections.ts';
import { getLockedEntryId, type LockIndex } from './lock-index.ts';

const SCOPE_NOTE =
  ' The amount follows from the total of that day or month. Time that has moved is then billed where it is now.';
const PROJECT_NOTE = ' Its project now has another rate, which then applies to all of its time.';

/**
 * Bills each occurrence once. Time that a lock has billed but no longer holds is a credit, which pays for the same
 * occurrence in an open period. Any other difference is a question, and a correction once the user confirms it. So is
 * a credit that pays for another client's time, or for time in another scope or at another project's price.
 */
export class LockReconciler {
  readonly corrections: TimesheetEntry[] = [];
  readonly #lockIndex: LockIndex;
  readonly #prices: AccountPrices;
  readonly #context: CalculationContext;
  readonly #openSegmentsByKey: Map<string, DaySegment[]>;
  /** Accounts with a negative difference that is not being corrected. */
  readonly #creditAccounts: Account[] = [];

  constructor(
    openSegments: DaySegment[],
    lockIndex: LockIndex,
    prices: AccountPrices,
    context: CalculationContext,
  ) {
    this.#lockIndex = lockIndex;
    this.#prices = prices;
    this.#context = context;
    this.#openSegmentsByKey = Map.groupBy(
      openSegments.filter(({ billedSeconds }) => billedSeconds > 0),
      ({ workItem }) => workItem.key,
    );
  }

  /** Creates the confirmed corrections, and the questions about unbilled time. */
  classifyAccounts(accounts: Account[]): void {
    const creditSecondsByKey = new Map<string, number>();
    for (const account of accounts) {
      const { key, differenceSeconds } = account;
      if (differenceSeconds >= 0) continue;
      if (!account.isCalendarAbsent && this.#isConfirmed(account, differenceSeconds)) {
        this.#reviewDifference(account, differenceSeconds);
        continue;
      }
      this.#creditAccounts.push(account);
      creditSecondsByKey.set(key, (creditSecondsByKey.get(key) ?? 0) - differenceSeconds);
    }
    for (const account of accounts) {
      // Time that another client was billed for is offered only after that is corrected.
      const unbilledSeconds = account.differenceSeconds - (creditSecondsByKey.get(account.key) ?? 0);
      if (unbilledSeconds > 0) this.#reviewDifference(account, unbilledSeconds);
      else if (account.differenceSeconds === 0 && this.#hasPriceDifference(account))
        this.#reviewDifference(account, 0);
    }
  }

  /** Returns the billed time that no locked day or open segment accounts for, so that no other entry bills it. */
  getReservedIntervals(): ReservedInterval[] {
    return this.#creditAccounts
      .filter((account) => !this.#openSegmentsByKey.has(account.key))
      .flatMap(({ client, lock, lines, segments }) => {
        const datesWithSegment = new Set(segments.map(({ date }) => date));
        return lines
          .filter(({ entry }) => !entry.correction && entry.manualEntryId === null)
          .map(({ entry: { id, title, date, minutes }, spans }) => ({
            entryId: getLockedEntryId(this.#lockIndex.findLock(client, date) ?? lock, id),
            client,
            title,
            date: datesWithSegment.has(date) ? null : date,
            seconds: toWholeSeconds(minutes),
            spans,
          }));
      });
  }

  /** Deducts the credits from the rounded open segments, and returns those of other clients as overlaps. */
  applyCredits(): Overlap[] {
    const overlaps: Overlap[] = [];
    for (const account of this.#creditAccounts) {
      let creditSeconds = -account.differenceSeconds;
      let unexplainedSeconds = creditSeconds;
      const openSegments = this.#openSegmentsByKey.get(account.key) ?? [];
      const isInScope = (segment: DaySegment): boolean => {
        const price = this.#prices.terms.getPrice(segment.workItem, segment.date);
        const scope = this.#prices.getScope(account.client, segment.date, price);
        return scope === account.scope && !this.#prices.isRepriced(account, segment);
      };
      for (const segment of openSegments.toSorted((a, b) => Number(isInScope(b)) - Number(isInScope(a)))) {
        const seconds = Math.min(creditSeconds, segment.billedSeconds);
        if (seconds === 0) continue;
        creditSeconds -= seconds;
        segment.billedSeconds -= seconds;
        segment.allocatedSeconds = Math.max(0, segment.allocatedSeconds - seconds);
        segment.isAlreadyBilled = true;
        if (segment.workItem.client === account.client) {
          if (isInScope(segment)) unexplainedSeconds -= seconds;
        } else if (segment.workItem.manualEntryId === null) {
          const { id, title } = getSourceEntry(account, this.#prices.terms.getPrice);
          const winner = { entryId: getLockedEntryId(account.lock, id), client: account.client, title };
          overlaps.push({ date: segment.date, span: null, seconds, winner, loser: toParticipant(segment) });
        }
      }
      if (unexplainedSeconds > 0)
        this.#reviewDifference(account, account.differenceSeconds, -unexplainedSeconds);
    }
    return overlaps;
  }

  /** Returns a segment of the account's work that has moved to a project with another price, if there is one. */
  #findRepricedSegment(account: Account): DaySegment | undefined {
    return [...account.segments, ...(this.#openSegmentsByKey.get(account.key) ?? [])].find(
      (segment) => segment.workItem.client === account.client && this.#prices.isRepriced(account, segment),
    );
  }

  #hasPriceDifference(account: Account): boolean {
    return (
      account.segments.some((segment) => this.#prices.isRepriced(account, segment)) &&
      splitByPrice(account, 0, this.#prices).length > 0
    );
  }

  /** With the lock IDs, a decision lapses once its correction is locked, or its period is locked anew. */
  #createReviewId(account: Account, seconds: number): string {
    const { client, identity, scope, lockIds, removalId } = account;
    const { reviewList, nameNormalizer } = this.#context;
    const repricedSegment = this.#findRepricedSegment(account);
    return reviewList.createId('difference', [
      nameNormalizer.getClientKey(client),
      identity,
      seconds,
      [...lockIds].sort(),
      removalId,
      scope,
      repricedSegment ? [repricedSegment.workItem.project] : [],
    ]);
  }

  #isConfirmed(account: Account, seconds: number): boolean {
    return this.#context.reviewList.isCounted(this.#createReviewId(account, seconds), false);
  }

  /** `netSeconds` is the effect on the client's total, which is smaller than `seconds` if a credit is in use. */
  #reviewDifference(account: Account, seconds: number, netSeconds = seconds): void {
    if (account.isCalendarAbsent) return;
    const { reviewList, period } = this.#context;
    const id = this.#createReviewId(account, seconds);
    const isCounted = reviewList.isCounted(id, false);
    const correctionDate = this.#lockIndex.findOpenDate(account.client, account.lock.to);
    const source = getSourceEntry(account, this.#prices.terms.getPrice);
    const { title, occurrence, manualEntryId } = source;
    const date = getWorkDate(source);
    if (isCounted) {
      const correctedLock = this.#lockIndex.findLock(account.client, date) ?? account.lock;
      const options = { reviewId: id, date: correctionDate, correctedLock };
      this.corrections.push(...createCorrectionEntries(account, seconds, options, this.#prices));
    }

    const isListed = reviewList.decisions.has(id)
      ? containsDate(period, date) || containsDate(period, correctionDate)
      : date < period.to || correctionDate < period.to;
    const minuteCount = Math.round(Math.abs(netSeconds) / 6) / 10;
    const effect =
      netSeconds === 0
        ? 'correct its amount'
        : `${netSeconds > 0 ? 'bill' : 'credit'} ${minuteCount} minutes`;
    const notes = (this.#findRepricedSegment(account) ? PROJECT_NOTE : '') + (account.scope && SCOPE_NOTE);
    reviewList.addQuestion({
      id,
      code: 'lock_difference',
      client: account.client,
      isCounted,
      dates: isListed ? [date] : [],
      ...(netSeconds !== 0 && { seconds: netSeconds }),
      title,
      occurrence,
      manualEntryId,
      lockId: account.lock.id,
      detail: `Count it to ${effect} on ${correctionDate}.${notes}`,
    });
  }
}
