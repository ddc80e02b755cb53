import {
  createInvalidRequestError,
  type LockWithLineItems,
  type Period,
  type TimesheetCharge,
  type TimesheetClient,
  type TimesheetEntry,
} from '@calbus/protocol';
import { addDays, addMonths, getMonth, listMonths, mergePeriods } from '../local-days.ts';
import { LockIndex } from '../locks/lock-index.ts';
import { NameNormalizer } from '../name-normalizer.ts';
import { getWorkDate, hasRetainerOn } from '../pricing.ts';
import type { TimesheetRequest } from '../timesheet-request.ts';

export const MAX_ROLLOVER_MONTHS = 240;

/** A client that has or had a day rate or a retainer, so that the amount of one entry depends on others. */
export interface Contract {
  client: string;
  /** Empty if the client is no longer listed. */
  terms: Partial<TimesheetClient>;
  lockedEntries: TimesheetEntry[];
  lockedFeesByMonth: Map<string | undefined, TimesheetCharge[]>;
  /** The months, oldest first, whose retainer can affect the period. */
  retainerMonths: string[];
}

function listRetainerMonths(
  { client, terms, lockedEntries, lockedFeesByMonth }: Omit<Contract, 'retainerMonths'>,
  periods: Period[],
): string[] {
  const hasRetainer = (month: string): boolean =>
    lockedFeesByMonth.has(month) || hasRetainerOn(terms, `${month}-01`);
  const hasRollover = (month: string): boolean =>
    Boolean(terms.retainer?.rollover || lockedFeesByMonth.get(month)?.some(({ rollover }) => rollover));
  const months = new Set([...periods.flatMap(listMonths).filter(hasRetainer), ...lockedFeesByMonth.keys()]);
  for (const entry of lockedEntries) {
    const month = getMonth(getWorkDate(entry));
    if (entry.includedMinutes !== undefined || (entry.correction && hasRetainer(month))) months.add(month);
  }
  const maxMonthCount = months.size + MAX_ROLLOVER_MONTHS;
  // A Set's iterator also visits the values that are added meanwhile.
  for (const month of months as Set<string>) {
    const previousMonth = addMonths(month, -1);
    if (hasRollover(month) && hasRetainer(previousMonth)) months.add(previousMonth);
    if (months.size > maxMonthCount)
      throw createInvalidRequestError(
        `A retainer's rollover is limited to ${MAX_ROLLOVER_MONTHS} months. Choose an earlier period, or a later \`retainer.from\` for ${client}.`,
      );
  }
  return [...(months as Set<string>)].sort();
}

const usesTerms = ({ lock, lines }: LockWithLineItems): boolean =>
  lock.charges?.some(({ type }) => type === 'retainer') ||
  lines.some(({ entry }) => entry.billedDays !== undefined || entry.includedMinutes !== undefined);

export function listContracts({ from, to, settings }: TimesheetRequest, lockIndex: LockIndex): Contract[] {
  const clients = new Set([
    ...settings.clients
      .filter(({ retainer, rates }) => retainer || rates.some(({ daily }) => daily))
      .map(({ name }) => name),
    ...lockIndex.locks.filter(usesTerms).map(({ lock }) => lock.client),
  ]);
  return [...clients].map((client) => {
    const locks = lockIndex.listLocks(client);
    const lockedFees = locks
      .flatMap(({ lock }) => lock.charges ?? [])
      .filter(({ type }) => type === 'retainer');
    const contract = {
      client,
      terms: settings.clients.find(({ name }) => name === client) ?? {},
      lockedEntries: locks.flatMap(({ lines }) => lines.map(({ entry }) => ({ ...entry, client }))),
      lockedFeesByMonth: Map.groupBy(lockedFees, ({ month }) => month),
    };
    const periods = [{ from, to }, ...locks.map(({ lock }) => lock)];
    return { ...contract, retainerMonths: listRetainerMonths(contract, periods) };
  });
}

/** Returns the days, besides the period and the locked periods, that day rates and retainers depend on. */
export function findContractPeriods(request: TimesheetRequest): Period[] {
  const lockIndex = new LockIndex(request.locks ?? [], new NameNormalizer(request.settings));
  return mergePeriods(
    listContracts(request, lockIndex).flatMap(({ retainerMonths, lockedEntries }) => [
      ...retainerMonths.map((month) => ({ from: `${month}-01`, to: `${addMonths(month, 1)}-01` })),
      ...lockedEntries.flatMap(({ correction, billedDays }) =>
        correction && billedDays !== undefined
          ? { from: correction.date, to: addDays(correction.date, 1) }
          : [],
      ),
    ]),
  );
}
