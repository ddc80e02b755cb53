import type { TimesheetEntry } from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import { containsDate, getMonth } from '../local-days.ts';
import { getWorkDate } from '../pricing.ts';
import type { Contract } from './contracts.ts';
import { getRateGroupKey } from './rate-groups.ts';

/** Returns the day at a day rate, and otherwise the month. */
const getScope = (entry: TimesheetEntry): string =>
  entry.billedDays === undefined ? getMonth(getWorkDate(entry)) : getWorkDate(entry);

function describeBalance({ billedDays, includedMinutes = 0, project }: TimesheetEntry): string {
  const quantity = billedDays ?? -Math.round(includedMinutes * 10) / 10;
  const unit = billedDays === undefined ? 'minutes of overage' : 'days';
  return `${quantity > 0 ? 'bill' : 'credit'} ${Math.abs(quantity)} ${unit}${project ? ` of ${project}` : ''}`;
}

/**
 * Returns the `balanceEntries` that apply. `unconfirmedEntries` are those that would exist without any counted
 * correction, so nothing that the user confirmed explains them. Their day or month is a question.
 */
export function reviewBalances(
  balanceEntries: TimesheetEntry[],
  unconfirmedEntries: TimesheetEntry[],
  { client, lockedEntries }: Contract,
  { reviewList, nameNormalizer, period }: CalculationContext,
): TimesheetEntry[] {
  const unconfirmedScopes = new Set(unconfirmedEntries.map(getScope));
  return [...Map.groupBy(balanceEntries, getScope)].flatMap(([scope, scopeEntries]) => {
    if (!unconfirmedScopes.has(scope)) return scopeEntries;
    const entries = scopeEntries as [Required<TimesheetEntry>, ...Required<TimesheetEntry>[]];
    const [{ date, title, correction }] = entries;
    const id = reviewList.createId('balance', [
      nameNormalizer.getClientKey(client),
      scope,
      entries.map((entry) => [
        getRateGroupKey(entry),
        entry.billedDays,
        entry.includedMinutes,
        entry.correction.lockId,
      ]),
      // Distinguishes the balance from an equal one that was locked before.
      lockedEntries.filter((entry) => entry.correction && getScope(entry) === scope).length,
    ]);
    const isCounted = reviewList.isCounted(id, false);
    const isListed = reviewList.decisions.has(id)
      ? containsDate(period, correction.date) || containsDate(period, date)
      : correction.date < period.to;
    const effect = entries.map(describeBalance).join(', and ');
    reviewList.addQuestion({
      id,
      code: 'lock_balance',
      client,
      isCounted,
      dates: isListed ? [correction.date] : [],
      title: `${title}: ${effect}`,
      lockId: correction.lockId,
      detail: `What ${client} owes for the locked time of ${scope} has changed with other time or terms. Count it to ${effect} on ${date}. Skip it if the other time took place, for example in a deleted calendar.`,
    });
    return isCounted
      ? entries.map((entry) => ({ ...entry, correction: { ...entry.correction, reviewId: id } }))
      : [];
  });
}
