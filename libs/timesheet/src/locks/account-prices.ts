import type { TimesheetEntry } from '@calbus/protocol';
import { getMonth } from '../local-days.ts';
import { getEntryPrice, getLockedPrice, getPriceKey, getWorkDate, type Price } from '../pricing.ts';
import { sumBy } from '../sum-by.ts';
import type { BillingTerms } from '../terms/billing-terms.ts';
import { getBilledSeconds } from '../terms/rate-groups.ts';
import { type DaySegment, toWholeSeconds } from '../work-item.ts';
import type { Account } from './accounts.ts';
import type { LockIndex } from './lock-index.ts';

export type ProjectPrice = Price & Pick<TimesheetEntry, 'project'>;

/** Finds the price of an account's time, and the scope within which that time is interchangeable. */
export class AccountPrices {
  readonly terms: BillingTerms;
  readonly #lockIndex: LockIndex;

  constructor(terms: BillingTerms, lockIndex: LockIndex) {
    this.terms = terms;
    this.#lockIndex = lockIndex;
  }

  getLinePrice(client: string, entry: TimesheetEntry): ProjectPrice {
    return { ...getLockedPrice({ ...entry, client }, this.terms.getPrice), project: entry.project };
  }

  /** Whether the segment has moved to a project with another price than those for which the account is billed. */
  isRepriced({ client, lines }: Account, segment: DaySegment): boolean {
    if (!lines.some(({ entry }) => this.#hasOtherPrice(client, entry.project, segment))) return false;
    const entries = lines.map(({ entry }) => entry);
    return [...Map.groupBy(entries, ({ project }) => project)].every(
      ([project, projectEntries]) =>
        sumBy(projectEntries, getBilledSeconds) <= 0 || this.#hasOtherPrice(client, project, segment),
    );
  }

  /**
   * Time on a locked day has the price at which it was locked, unless it has moved to a project with another price.
   * Otherwise it has that of like time on that day.
   */
  getSegmentPrice({ client, lines }: Account, segment: DaySegment): ProjectPrice {
    const { workItem, date } = segment;
    const candidates = lines
      .map(({ entry }) => entry)
      .filter((entry) => getWorkDate(entry) === date && entry.billedMinutes > 0)
      .filter(({ project }) => !this.#hasOtherPrice(client, project, segment));
    const projectEntries = candidates.filter(({ project }) => project === workItem.project);
    const ownEntries = projectEntries.length > 0 ? projectEntries : candidates;
    const ownEntry = ownEntries.find(({ correction }) => !correction) ?? ownEntries.at(-1);
    if (ownEntry) return this.getLinePrice(client, ownEntry);

    const { getPrice } = this.terms;
    const currentPrice = getPrice(workItem, date);
    const dayEntries = this.#lockIndex.listDayEntries(client, date).filter(({ rate }) => rate !== null);
    const hasGeneralRate = ({ project }: TimesheetEntry) =>
      !getPrice({ client, project }, date).isProjectRate;
    const likeEntry =
      dayEntries.find(({ project }) => project === workItem.project) ??
      (currentPrice.isProjectRate ? undefined : dayEntries.find(hasGeneralRate));
    return { ...(likeEntry ? getEntryPrice(likeEntry) : currentPrice), project: workItem.project };
  }

  /** Returns the day at a day rate, the month under a retainer, and otherwise an empty string. */
  getScope(client: string | null, date: string, { isDaily }: Price): string {
    if (isDaily) return date;
    return this.terms.hasAllowance(client, date) ? getMonth(date) : '';
  }

  /** Returns one account per scope, because time that moves to another scope can change the amount. */
  splitAccount(account: Account): Account[] {
    const { client, lines, segments } = account;
    if (!this.terms.hasContract(client)) return [account];
    const accounts = new Map<string, Account>();
    const getAccount = (scope: string): Account =>
      accounts.getOrInsert(scope, { ...account, scope, lines: [], segments: [], differenceSeconds: 0 });
    for (const line of lines) {
      const part = getAccount(this.getScope(client, getWorkDate(line.entry), getEntryPrice(line.entry)));
      part.lines.push(line);
      part.differenceSeconds -= toWholeSeconds(line.entry.billedMinutes);
    }
    for (const segment of segments) {
      const part = getAccount(this.getScope(client, segment.date, this.getSegmentPrice(account, segment)));
      part.segments.push(segment);
      part.differenceSeconds += segment.billedSeconds;
    }
    return [...accounts.values()];
  }

  /** Whether `project` has another price than the segment's own project, by the current settings of its day. */
  #hasOtherPrice(client: string, project: string | null, { workItem, date }: DaySegment): boolean {
    if (project === workItem.project) return false;
    const { getPrice } = this.terms;
    return (
      getPriceKey(getPrice({ client, project }, date)) !==
      getPriceKey(getPrice({ client, project: workItem.project }, date))
    );
  }
}
