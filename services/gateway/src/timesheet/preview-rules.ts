import { isDeepStrictEqual } from 'node:util';
import {
  type AdjustedOccurrence,
  createInvalidRequestError,
  type OperationInput,
  type Period,
  type RulePreview,
} from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { findSpannedDomains } from '@calbus/suggestions';
import { addDays, addMonths, getMonth, OccurrenceCache, previewRules } from '@calbus/timesheet';
import { loadTimesheetInputs } from './inputs.ts';
import { AdjustmentBatch } from './storage/adjustments.ts';

/** The whole months that fit in the longest period of a timesheet. */
const DEFAULT_MONTH_COUNT = 120;

/** Returns the first day of the month that is `monthCount` months after that of `date`. */
const getMonthStart = (date: string, monthCount: number): string =>
  `${addMonths(getMonth(date), monthCount)}-01`;

/** The default `to` follows tomorrow's UTC date, which is already today in some zones. */
function resolvePeriod({ from, to }: Partial<Period>): Period {
  const periodEnd = to ?? getMonthStart(addDays(new Date().toISOString().slice(0, 10), 1), 1);
  return { from: from ?? getMonthStart(periodEnd, -DEFAULT_MONTH_COUNT), to: periodEnd };
}

/** Returns `adjustments` as they would be after `adjustOccurrence` of `adjusted`. */
async function replaceAdjustment(
  db: Database,
  userId: string,
  adjustments: AdjustedOccurrence[],
  adjusted: AdjustedOccurrence,
): Promise<AdjustedOccurrence[]> {
  const batch = await AdjustmentBatch.load(db, userId, [adjusted.occurrence]);
  const replacedRows = batch.findRows(adjusted.occurrence);
  const others = adjustments.filter(
    (stored) => !replacedRows.some((row) => isDeepStrictEqual(row.adjusted, stored)),
  );
  return Object.keys(adjusted.adjustment).length > 0 ? [adjusted, ...others] : others;
}

export async function previewTimesheetRules(
  db: Database,
  userId: string,
  { rules, ruleIndex, adjusted, ...period }: OperationInput<'previewTimesheetRules'>,
): Promise<RulePreview> {
  if (ruleIndex !== undefined && ruleIndex >= rules.length)
    throw createInvalidRequestError(`ruleIndex: must be less than the number of rules, ${rules.length}.`);
  const { request, etag, ...inputs } = await loadTimesheetInputs(db, userId, resolvePeriod(period));
  const { readOccurrences } = new OccurrenceCache(inputs.readOccurrences);
  const { adjustments: storedAdjustments = [] } = request;
  const adjustments = adjusted
    ? await replaceAdjustment(db, userId, storedAdjustments, adjusted)
    : storedAdjustments;
  const preview = await previewRules(request, { rules, ruleIndex, adjustments }, readOccurrences);
  if (!preview.matches || ruleIndex === undefined) return { ...preview, etag };
  const proposedRequest = { ...request, adjustments, settings: { ...request.settings, rules } };
  const spannedDomains = await findSpannedDomains(proposedRequest, ruleIndex, readOccurrences);
  return { ...preview, matches: { ...preview.matches, spannedDomains }, etag };
}
