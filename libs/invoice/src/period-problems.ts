import type { InvoiceProblem, TimesheetEntry, TimesheetLock } from '@calbus/protocol';
import { getChargeableUnits } from './lines.ts';

/** A client's period, as its lock has it. */
export interface BillingPeriod {
  lock: Pick<TimesheetLock, 'from' | 'to' | 'total' | 'charges'>;
  entries: TimesheetEntry[];
  /** Whether `lock` is already stored, so that a change of the settings does not affect it. */
  isLocked: boolean;
}

const formatCount = (count: number): string => (count === 1 ? '1 entry' : `${count} entries`);

/** Yields a problem for any billed time or charge that the lines of an invoice cannot include. */
export function* findPeriodProblems({ lock, entries, isLocked }: BillingPeriod): Generator<InvoiceProblem> {
  const { currency } = lock.total;
  const lockHint = isLocked ? '. The period is locked as it was, so unlock it first' : '';
  if (currency === null) yield { field: 'client.currency', message: `is required${lockHint}` };

  const chargeableEntries = entries.filter((entry) => getChargeableUnits(entry) !== 0);
  const unratedEntries = chargeableEntries.filter(({ rate }) => rate === null);
  if (unratedEntries[0]) {
    const { date, correction, includedMinutes } = unratedEntries[0];
    const remedy = correction
      ? 'A correction keeps its locked rate, so skip its review item, and add a charge instead'
      : `Add ${includedMinutes === undefined ? 'a rate' : 'an hourly rate for time beyond the retainer'}, which may be 0, or skip the review item`;
    const message = `has no rate for ${formatCount(unratedEntries.length)}, starting on ${date}. ${remedy}${lockHint}`;
    yield { field: 'client.rates', message };
  }

  const foreignItem = [...chargeableEntries, ...(lock.charges ?? [])].find(
    (item) => item.currency !== currency,
  );
  if (foreignItem && currency !== null) {
    const message = `is ${currency}, but a correction on ${foreignItem.date} is in ${foreignItem.currency ?? 'no currency'}. Skip its review item, and add a charge in ${currency} instead${lockHint}`;
    yield { field: 'client.currency', message };
  }
}
