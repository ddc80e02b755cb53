import {
  DEFAULT_HALF_DAY_MINUTES,
  type RetainerUsage,
  type TimesheetCharge,
  type TimesheetEntry,
} from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import { compareByDateAndStart, toEntry } from '../entries.ts';
import { getMonth } from '../local-days.ts';
import type { LockIndex } from '../locks/lock-index.ts';
import { createPriceLookup, getLockedPrice, type PriceLookup } from '../pricing.ts';
import type { TimesheetRequest } from '../timesheet-request.ts';
import type { DaySegment } from '../work-item.ts';
import { assignIncludedMinutes } from './allowances.ts';
import { reviewBalances } from './balance-questions.ts';
import { type Contract, listContracts } from './contracts.ts';
import { assignBilledDays } from './day-rates.ts';
import {
  type FeesByMonth,
  getCurrentFees,
  listEarlierFees,
  type ResolvedFees,
  resolveRetainerFees,
} from './retainer-fees.ts';
import { createRolloverQuestion, findRolloverRecords, type LockedRollover, Rollover } from './rollover.ts';

interface ResolvedContract extends Contract, Omit<ResolvedFees, 'openFees'> {
  rolloverRecords: LockedRollover['records'];
}

interface Quantities {
  balanceEntries: TimesheetEntry[];
  usages: RetainerUsage[];
}

/** Applies the clients' rates, day rates and retainers. Constructing it adds the questions about retainer fees. */
export class BillingTerms {
  readonly getPrice: PriceLookup;
  /** The retainer fees that no lock holds, including some outside the period. */
  readonly openFees: TimesheetCharge[] = [];
  readonly #lockIndex: LockIndex;
  readonly #context: CalculationContext;
  readonly #contracts = new Map<string | null, ResolvedContract>();

  constructor(request: TimesheetRequest, lockIndex: LockIndex, context: CalculationContext) {
    this.getPrice = createPriceLookup(request.settings.clients);
    this.#lockIndex = lockIndex;
    this.#context = context;
    for (const contract of listContracts(request, lockIndex)) {
      const { openFees, ...fees } = resolveRetainerFees(contract, lockIndex, context);
      this.openFees.push(...openFees, ...listEarlierFees(contract, request.from));
      const rolloverRecords = findRolloverRecords(contract.client, lockIndex);
      this.#contracts.set(contract.client, { ...contract, ...fees, rolloverRecords });
    }
  }

  hasContract(client: string | null): boolean {
    return this.#contracts.has(client);
  }

  hasAllowance(client: string | null, date: string): boolean {
    return this.#contracts.get(client)?.feesByMonth.get(getMonth(date)) !== undefined;
  }

  hasRollover({ client, month }: RetainerUsage): boolean {
    return Boolean(this.#contracts.get(client)?.feesByMonth.get(month)?.rollover);
  }

  /** Returns the fees that the current settings give, whatever is locked. */
  listCurrentFees(): TimesheetCharge[] {
    return [...this.#contracts.values()]
      .flatMap((contract) => [...getCurrentFees(contract).values()])
      .filter((fee) => fee !== undefined);
  }

  /**
   * Sets `billedDays` and `includedMinutes` of `openEntries`, which must be in chronological order, and contain all
   * loaded open entries of the clients that have a contract.
   */
  assignQuantities(openEntries: TimesheetEntry[]): Quantities {
    const entriesByClient = this.#groupByContract(openEntries);
    const results = [...this.#contracts.values()].map((contract): Quantities => {
      const open = entriesByClient.get(contract.client) ?? [];
      const rollover = this.#createRollover(contract, true);
      const { balanceEntries, usages } = this.#assignContractQuantities(
        contract,
        open,
        contract.feesByMonth,
        rollover,
      );
      if (balanceEntries.length === 0) return { balanceEntries, usages };
      const unconfirmed = this.#assignContractQuantities(
        contract,
        open.flatMap((entry) => (entry.correction ? [] : { ...entry })),
        contract.uncorrectedFeesByMonth,
        new Rollover({ records: contract.rolloverRecords, isCounted: () => false }),
      );
      return {
        balanceEntries: reviewBalances(balanceEntries, unconfirmed.balanceEntries, contract, this.#context),
        usages,
      };
    });
    return {
      balanceEntries: results.flatMap(({ balanceEntries }) => balanceEntries),
      usages: results.flatMap(({ usages }) => usages),
    };
  }

  /**
   * Returns the entries of the `segments` that have a contract, as if no time was locked. `retainers` selects those of
   * the settings, or those that apply after locks and decisions.
   */
  createUnlockedEntries(
    segments: DaySegment[],
    retainers: 'settings' | 'applied',
  ): Map<DaySegment, TimesheetEntry> {
    const entriesBySegment = new Map(
      segments
        .filter(({ workItem }) => this.hasContract(workItem.client))
        .map((segment) => [segment, toEntry(segment, this.getPrice)]),
    );
    const entriesByClient = this.#groupByContract([...entriesBySegment.values()].sort(compareByDateAndStart));
    for (const contract of this.#contracts.values()) {
      const entries = { locked: [], open: entriesByClient.get(contract.client) ?? [] };
      const { halfDayMinutes = DEFAULT_HALF_DAY_MINUTES } = contract.terms;
      assignBilledDays(entries, () => halfDayMinutes, this.#lockIndex);
      const [feesByMonth, rollover] =
        retainers === 'applied'
          ? [contract.feesByMonth, this.#createRollover(contract, false)]
          : [getCurrentFees(contract), new Rollover()];
      assignIncludedMinutes(entries, contract, feesByMonth, rollover, this.#lockIndex);
    }
    return entriesBySegment;
  }

  #createRollover({ client, rolloverRecords }: ResolvedContract, shouldAddQuestions: boolean): Rollover {
    return new Rollover({
      records: rolloverRecords,
      isCounted: (change) => {
        const question = createRolloverQuestion(client, change, this.#context);
        if (shouldAddQuestions) this.#context.reviewList.addQuestion(question);
        return question.isCounted;
      },
    });
  }

  #assignContractQuantities(
    contract: Contract,
    open: TimesheetEntry[],
    feesByMonth: FeesByMonth,
    rollover: Rollover,
  ): Quantities {
    const { client, terms, lockedEntries } = contract;
    const locked = lockedEntries.map((entry) => {
      const { rate, currency } = getLockedPrice(entry, this.getPrice);
      return { ...entry, rate, currency };
    });
    const entries = { locked, open };
    const getHalfDayMinutes = (date: string): number =>
      (this.#lockIndex.findLock(client, date) ?? terms).halfDayMinutes ?? DEFAULT_HALF_DAY_MINUTES;
    const dayBalances = assignBilledDays(entries, getHalfDayMinutes, this.#lockIndex);
    const { balanceEntries, usages } = assignIncludedMinutes(
      entries,
      contract,
      feesByMonth,
      rollover,
      this.#lockIndex,
    );
    return { balanceEntries: [...dayBalances, ...balanceEntries], usages };
  }

  #groupByContract(entries: TimesheetEntry[]): Map<string | null, TimesheetEntry[]> {
    return Map.groupBy(
      entries.filter(({ client }) => this.hasContract(client)),
      ({ client }) => client,
    );
  }
}
