import type { OccurrenceRef, ReviewItem, Timesheet, TimesheetLock } from '@calbus/protocol';
import type { ApiClient, ApiResponse, Random } from '@calbus/testkit';
import { expect } from 'vitest';
import {
  assertDifferencesCovered,
  groupByOccurrence,
  isRemovalItem,
  listPendingReviewItems,
} from './oracle.ts';
import { getTrueDecision, isCurrentReference } from './true-answers.ts';
import {
  CLIENTS,
  DURATIONS_MINUTES,
  MONTHS,
  TIME_ZONE,
  type TrueAdjustment,
  type TrueCalendar,
  type TrueOccurrence,
} from './true-calendar.ts';

const MAX_ANSWER_ROUND_COUNT = 12;

function getSuccessBody({ status, body, bytes }: ApiResponse) {
  expect(status, String(bytes)).toBeLessThan(300);
  return body;
}

const describeItem = ({ code, client, date, title, minutes, counted }: ReviewItem): string =>
  `${code} (${client}, ${date}, ${title}, ${minutes} min, ${counted ? 'counted' : 'not counted'})`;

/** Reads timesheets, adjusts, locks and answers through the HTTP API. Each write is followed by the assertions. */
export class SimulatedUser {
  /** The latest timesheet of each of `MONTHS`. */
  timesheets: Timesheet[] = [];
  readonly #api: ApiClient;
  readonly #calendar: TrueCalendar;
  readonly #log: string[];
  readonly #locks: TimesheetLock[] = [];

  constructor(api: ApiClient, calendar: TrueCalendar, log: string[]) {
    this.#api = api;
    this.#calendar = calendar;
    this.#log = log;
  }

  async saveSettings(): Promise<void> {
    const clients = CLIENTS.map((name) => ({ name, currency: 'EUR', rates: [{ hourly: '100.00' }] }));
    getSuccessBody(await this.#api.put('/v1/timesheet/settings', { timeZone: TIME_ZONE, clients }));
  }

  async readTimesheets(periods = MONTHS): Promise<Timesheet[]> {
    const responses = await Promise.all(periods.map((period) => this.#api.get('/v1/timesheet', period)));
    return responses.map(getSuccessBody);
  }

  async verifyTimesheets(): Promise<void> {
    this.timesheets = await this.readTimesheets();
    for (const lock of this.#locks)
      expect(this.#getTotal(lock), `locked total of ${lock.client} from ${lock.from}`).toEqual(lock.total);
    assertDifferencesCovered(this.#calendar, this.timesheets);
    this.#calendar.isConfirmedRolling ||= this.timesheets
      .flatMap(({ settledReview }) => settledReview)
      .some(({ code, decision }) => code === 'vanished_time' && decision === 'count');
  }

  describeOpenItems(): string[] {
    return listPendingReviewItems(this.timesheets).map(describeItem);
  }

  async adjustOccurrence(random: Random): Promise<void> {
    const itemsByOccurrence = groupByOccurrence(this.#calendar, listPendingReviewItems(this.timesheets));
    const referencesByOccurrence = this.#findAdjustableReferences();
    // An orphaned adjustment is applied again by `answerItems`.
    const candidates = this.#calendar.occurrences.filter(
      (occurrence) =>
        referencesByOccurrence.has(occurrence) &&
        !itemsByOccurrence.get(occurrence)?.some(({ code }) => code === 'orphaned_adjustment'),
    );
    if (candidates.length === 0) return;
    const occurrence = random.pickElement(candidates);
    const [minutes, client] = [random.pickElement(DURATIONS_MINUTES), random.pickElement(CLIENTS)];
    const adjustments: TrueAdjustment[] = [{ excluded: true }, { minutes }, { client }, { minutes, client }];
    if (Object.keys(occurrence.adjustment).length > 0) adjustments.push({}, {});
    occurrence.adjustment = random.pickElement(adjustments);
    await this.#saveAdjustment(occurrence, referencesByOccurrence.get(occurrence));
    await this.verifyTimesheets();
  }

  async lockMonth(random: Random): Promise<void> {
    const target = { ...random.pickElement(MONTHS.slice(0, -1)), client: random.pickElement(CLIENTS) };
    const total = this.#getTotal(target);
    if (!total || this.#locks.some(({ client, from }) => client === target.client && from === target.from))
      return;
    this.#log.push(`lock ${target.client} from ${target.from}`);
    const { lock } = getSuccessBody(
      await this.#api.post('/v1/timesheet/locks', { ...target, acknowledge: true }),
    );
    expect(lock.total).toEqual(total);
    this.#locks.push(lock);
    await this.verifyTimesheets();
  }

  async unlockMonth(random: Random): Promise<void> {
    if (this.#locks.length === 0) return;
    const [lock] = this.#locks.splice(random.nextInt(this.#locks.length), 1);
    this.#log.push(`unlock ${lock.client} from ${lock.from}`);
    getSuccessBody(await this.#api.delete(`/v1/timesheet/locks/${lock.id}`));
    await this.verifyTimesheets();
  }

  /** Gives the true answer to each open item that `isSelected` accepts. */
  async answerItems(isSelected: () => boolean): Promise<void> {
    const pendingReviewItems = listPendingReviewItems(this.timesheets);
    // Counting one removal can by design confirm the feed as rolling, which also counts the unanswered ones. So
    // the removals are answered together.
    const areRemovalsSelected = isSelected();
    const referencesByOccurrence = this.#findAdjustableReferences();
    for (const item of pendingReviewItems) {
      const decision = getTrueDecision(this.#calendar, item, this.timesheets);
      if (!decision || !(isRemovalItem(item) ? areRemovalsSelected : isSelected())) continue;
      const occurrence = this.#calendar.getOccurrenceAt(item.occurrence.start);
      if (item.code === 'orphaned_adjustment' && referencesByOccurrence.has(occurrence))
        await this.#saveAdjustment(occurrence, referencesByOccurrence.get(occurrence));
      this.#log.push(`${decision} ${describeItem(item)}`);
      getSuccessBody(await this.#api.put(`/v1/timesheet/review/${item.id}`, { decision }));
      const { omittedEvent } = this.#calendar;
      if (decision === 'count' && omittedEvent?.occurrences.includes(occurrence))
        this.#calendar.lastRestoredEvent = omittedEvent;
    }
    if (pendingReviewItems.length > 0) await this.verifyTimesheets();
  }

  /** An answer can raise another item, so this repeats until none is open. */
  async answerAllItems(): Promise<void> {
    for (
      let round = 0;
      round < MAX_ANSWER_ROUND_COUNT && listPendingReviewItems(this.timesheets).length > 0;
      round++
    )
      await this.answerItems(() => true);
    expect(this.describeOpenItems()).toEqual([]);
  }

  #getTotal({ client, from }: Pick<TimesheetLock, 'client' | 'from'>) {
    const { totals } = this.timesheets.find((timesheet) => timesheet.from === from);
    return totals.find((total) => total.client === client);
  }

  /** Returns the references that the timesheets show for occurrences at their true time. */
  #findAdjustableReferences(): Map<TrueOccurrence, OccurrenceRef> {
    const references = this.timesheets.flatMap(({ entries, leftOut, differences }) => [
      ...entries.filter(({ correction }) => !correction),
      ...leftOut,
      // On a locked day, an entry is a snapshot, and a difference has the current reference.
      ...differences.flatMap(({ after }) => after ?? []),
    ]);
    return new Map(
      references.flatMap(({ occurrence: reference }) => {
        const occurrence = this.#calendar.getOccurrenceAt(reference.start);
        const isAdjustable = occurrence.status === 'confirmed' && isCurrentReference(occurrence, reference);
        return isAdjustable ? [[occurrence, reference] as const] : [];
      }),
    );
  }

  async #saveAdjustment({ label, adjustment }: TrueOccurrence, reference: OccurrenceRef): Promise<void> {
    this.#log.push(`adjust ${label}: ${JSON.stringify(adjustment)}`);
    getSuccessBody(await this.#api.put('/v1/timesheet/adjustments', { occurrence: reference, adjustment }));
  }
}
