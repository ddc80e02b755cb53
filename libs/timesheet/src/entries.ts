import type { TimesheetEntry } from '@calbus/protocol';
import { formatEpochSeconds } from './local-days.ts';
import type { PriceLookup } from './pricing.ts';
import { compareText, type DaySegment, isBillable } from './work-item.ts';

/** The entry is incomplete until `assignQuantities` and `assignAmounts` have run. */
export function toEntry(segment: DaySegment, getPrice: PriceLookup): TimesheetEntry {
  const { id, workItem, date, start, end, durationSeconds, allocatedSeconds, billedSeconds } = segment;
  const { rate, currency, isDaily } = getPrice(workItem, date);
  const billable = isBillable(workItem);
  const flags = [...workItem.flags];
  if (billable && rate === null) flags.push('no_rate');
  if (segment.isAlreadyBilled) flags.push('already_billed');
  return {
    id,
    date,
    start: workItem.secondsPerDay === null ? formatEpochSeconds(start) : null,
    end: workItem.secondsPerDay === null ? formatEpochSeconds(end) : null,
    title: workItem.title,
    client: workItem.client,
    project: workItem.project,
    billable,
    minutes: allocatedSeconds / 60,
    overlapMinutes: (durationSeconds - allocatedSeconds) / 60,
    billedMinutes: billedSeconds / 60,
    rate: billable ? rate : null,
    ...(billable && isDaily && { billedDays: 0 }),
    amount: null,
    currency,
    flags,
    occurrence: workItem.occurrence,
    adjustment: workItem.adjustment,
    manualEntryId: workItem.manualEntryId,
  };
}

export function compareByDateAndStart(a: { date: string; start: string | null }, b: typeof a): number {
  return compareText(a.date, b.date) || compareText(a.start ?? '', b.start ?? '');
}
