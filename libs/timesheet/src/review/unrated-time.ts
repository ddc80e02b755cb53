import type { TimesheetEntry } from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import { containsDate, getMonth } from '../local-days.ts';
import { getChargeableSeconds, getWorkDate } from '../pricing.ts';
import type { BillingTerms } from '../terms/billing-terms.ts';
import type { DaySegment } from '../work-item.ts';

/** Returns a lookup of the one question about a client's time without a rate in a month. */
function createQuestionLookup({ reviewList, nameNormalizer }: CalculationContext) {
  const ids = new Map<string, string>();
  return (client: string, date: string) => {
    const month = getMonth(date);
    const id = ids.getOrInsertComputed(`${month}${client}`, () =>
      reviewList.createId('rate', [nameNormalizer.getClientKey(client), month]),
    );
    const detail = `${client} has time in ${month} that has no rate.`;
    return { id, code: 'no_rate', client, isCounted: reviewList.isCounted(id, true), detail } as const;
  };
}

/**
 * Asks about the billed time of `segments` that has no rate, and unbills it if that is skipped. Under a retainer this
 * concerns only the overage, which depends on `allSegments`.
 */
export function reviewUnratedTime(
  segments: DaySegment[],
  allSegments: DaySegment[],
  terms: BillingTerms,
  context: CalculationContext,
  shouldAddQuestions: boolean,
): void {
  const getQuestion = createQuestionLookup(context);
  let unlockedEntries: Map<DaySegment, TimesheetEntry> | undefined;
  for (const segment of segments) {
    const { workItem, date } = segment;
    if (segment.billedSeconds <= 0 || terms.getPrice(workItem, date).rate !== null) continue;
    const question = getQuestion(workItem.client as string, date);
    let seconds = segment.billedSeconds;
    if (terms.hasAllowance(workItem.client, date)) {
      if (question.isCounted) continue;
      unlockedEntries ??= terms.createUnlockedEntries(allSegments, 'applied');
      seconds = getChargeableSeconds(unlockedEntries.get(segment) as TimesheetEntry);
    }
    if (shouldAddQuestions && seconds > 0 && containsDate(context.period, date))
      context.reviewList.addQuestion({ ...question, dates: [date], seconds });
    if (!question.isCounted) segment.billedSeconds -= seconds;
  }
}

/** Asks about the overage that has no rate, which is known only once `entries` have their `includedMinutes`. */
export function reviewUnratedOverage(entries: TimesheetEntry[], context: CalculationContext): void {
  const getQuestion = createQuestionLookup(context);
  for (const entry of entries) {
    if (entry.rate !== null || entry.includedMinutes === undefined) continue;
    const seconds = getChargeableSeconds(entry);
    const question = getQuestion(entry.client as string, getWorkDate(entry));
    if (seconds > 0) context.reviewList.addQuestion({ ...question, dates: [entry.date], seconds });
  }
}
