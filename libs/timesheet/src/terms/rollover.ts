import type { TimesheetCharge } from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import { addMonths, listMonths } from '../local-days.ts';
import type { LockIndex } from '../locks/lock-index.ts';
import { toWholeSeconds } from '../work-item.ts';

/** What a locked month's rollover was at lock time, and what the previous month now leaves. */
export interface RolloverChange {
  month: string;
  lockId: string;
  lockedSeconds: number;
  currentSeconds: number;
}

export interface LockedRollover {
  /** By locked month. */
  records: Map<string, Pick<RolloverChange, 'lockId' | 'lockedSeconds'>>;
  isCounted(change: RolloverChange): boolean;
}

/** Returns each locked month's rollover from the client's latest lock that has it, with the month's own lock. */
export function findRolloverRecords(client: string, lockIndex: LockIndex): LockedRollover['records'] {
  const locks = lockIndex.listLocks(client).map(({ lock }) => lock);
  const minutesByMonth = new Map(locks.flatMap(({ carriedMinutes = {} }) => Object.entries(carriedMinutes)));
  const records: LockedRollover['records'] = new Map();
  for (const lock of locks) {
    for (const month of [
      ...listMonths(lock),
      ...(lock.charges ?? []).flatMap((charge) => charge.month ?? []),
    ]) {
      const minutes = minutesByMonth.get(month);
      if (minutes !== undefined)
        records.getOrInsert(month, { lockId: lock.id, lockedSeconds: toWholeSeconds(minutes) });
    }
  }
  return records;
}

/** Calculates the time that rolls over, month by month. A locked month keeps its own until the change is counted. */
export class Rollover {
  /** `asLocked` ignores counted changes, so that one change raises one question, and not one in each later month. */
  readonly #unusedSecondsByMonth = new Map<string, { asLocked: number; current: number }>();
  readonly #locked: LockedRollover | undefined;

  constructor(locked?: LockedRollover) {
    this.#locked = locked;
  }

  /** Returns the seconds that roll over into `month`. Months must be added in order. */
  addMonth(month: string, { includedMinutes = 0, rollover }: TimesheetCharge, usedSeconds: number): number {
    const previous = rollover ? this.#unusedSecondsByMonth.get(addMonths(month, -1)) : undefined;
    const { asLocked = 0, current = 0 } = previous ?? {};
    const record = rollover ? this.#locked?.records.get(month) : undefined;
    const lockedSeconds = record?.lockedSeconds ?? asLocked;
    const isRejected =
      record &&
      lockedSeconds !== asLocked &&
      !this.#locked?.isCounted({ ...record, month, currentSeconds: asLocked });
    const carriedSeconds = isRejected ? Math.max(0, current - asLocked + lockedSeconds) : current;
    const getUnusedSeconds = (seconds: number): number =>
      Math.max(0, includedMinutes * 60 + seconds - usedSeconds);
    this.#unusedSecondsByMonth.set(month, {
      asLocked: getUnusedSeconds(lockedSeconds),
      current: getUnusedSeconds(carriedSeconds),
    });
    return carriedSeconds;
  }
}

export function createRolloverQuestion(
  client: string,
  { month, lockId, lockedSeconds, currentSeconds }: RolloverChange,
  { reviewList, nameNormalizer, period }: CalculationContext,
) {
  const id = reviewList.createId('rollover', [
    nameNormalizer.getClientKey(client),
    month,
    lockId,
    lockedSeconds,
    currentSeconds,
  ]);
  const date = `${month}-01`;
  const isListed = reviewList.decisions.has(id) ? listMonths(period).includes(month) : date < period.to;
  const [lockedMinutes, currentMinutes] = [lockedSeconds, currentSeconds].map(
    (seconds) => Math.round(seconds / 6) / 10,
  );
  return {
    id,
    code: 'lock_balance' as const,
    client,
    isCounted: reviewList.isCounted(id, false),
    dates: isListed ? [date] : [],
    title: `Rollover: ${currentMinutes} minutes instead of ${lockedMinutes}`,
    lockId,
    detail: `${client} was locked in ${month} with ${lockedMinutes} minutes of rollover, and the previous month now leaves ${currentMinutes}. Count it to apply that, and to correct any overage. Skip it if the time took place, for example in a deleted calendar.`,
  };
}
