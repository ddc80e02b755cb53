import {
  type Charge,
  type LockWithLineItems,
  NewCharge,
  type Period,
  type Timesheet,
} from '@calbus/protocol';
import type { SourceOccurrence } from '../src/index.ts';
import { buildTestTimesheet, createAcmeClient, createLock, createOccurrence } from './fixtures.ts';

/** `start` is a UTC time in 2026, such as "03-02T09:00". */
export function createWork(id: string, start: string, minutes: number, project = ''): SourceOccurrence {
  const end = new Date(Date.parse(`2026-${start}Z`) + minutes * 60_000).toISOString().slice(5, 16);
  const title = `[Acme]${project && `[${project}]`} ${id}`;
  return createOccurrence(title, start, end, { uid: id, occurrenceId: id });
}

/** The stored data of a user whose one client, Acme, has `terms`. */
export class ContractState {
  terms: Record<string, unknown>;
  occurrences: SourceOccurrence[];
  locks: LockWithLineItems[] = [];
  readonly creditedLocks: LockWithLineItems[] = [];
  readonly charges: Charge[] = [];
  readonly decisions = new Map<string, 'count' | 'skip'>();
  #lockCount = 0;

  constructor(terms: Record<string, unknown>, occurrences: SourceOccurrence[] = []) {
    this.terms = terms;
    this.occurrences = occurrences;
  }

  get settings() {
    return { clients: [createAcmeClient(this.terms)] };
  }

  get inputs() {
    const { locks, creditedLocks, charges, decisions } = this;
    return { locks, creditedLocks, charges, decisions, now: new Date('2027-01-01') };
  }

  addCharge(fields: object): void {
    const charge = NewCharge.parse({ type: 'fixed_fee', client: 'Acme', title: 'Setup', ...fields });
    this.charges.push({ id: `charge-${this.charges.length}`, ...charge });
  }

  /** Replaces the occurrence that has the UID of `occurrence`, or adds it. */
  saveWork(occurrence: SourceOccurrence): void {
    this.occurrences = [...this.occurrences.filter(({ uid }) => uid !== occurrence.uid), occurrence];
  }

  removeWork(id: string): void {
    this.occurrences = this.occurrences.filter(({ uid }) => uid !== id);
  }

  buildTimesheet(period: Period): Promise<Timesheet> {
    return buildTestTimesheet(this.occurrences, this.settings, { ...period, ...this.inputs });
  }

  async getAmount(period: Period): Promise<string | undefined> {
    return (await this.buildTimesheet(period)).totals[0]?.amount;
  }

  /** Returns undefined if there is nothing to lock. */
  async lockPeriod(period: Period): Promise<LockWithLineItems | undefined> {
    const lock = await createLock('Acme', this.occurrences, this.settings, { ...period, ...this.inputs });
    if (!lock.lock.total) return undefined;
    lock.lock.id = `lock-${this.#lockCount++}`;
    this.locks.push(JSON.parse(JSON.stringify(lock)));
    return lock;
  }

  creditPeriod({ from }: Period): void {
    const index = this.locks.findIndex(({ lock }) => lock.from === from);
    this.creditedLocks.unshift(...this.locks.splice(index, 1));
  }

  /** Returns the amount and the codes of the open review items. */
  async getSummary(period: Period): Promise<[string | undefined, ...string[]]> {
    const { totals, review } = await this.buildTimesheet(period);
    return [totals[0]?.amount, ...review.map(({ code }) => code)];
  }

  /** A decision can raise another item, so this repeats until none is open. */
  async decideAll(period: Period, decision: 'count' | 'skip' = 'count'): Promise<void> {
    for (let round = 0; round < 5; round++) {
      const { review } = await this.buildTimesheet(period);
      if (review.length === 0) return;
      for (const { id } of review) this.decisions.set(id, decision);
    }
    throw new Error('Review items are still open after 5 rounds of decisions.');
  }
}
