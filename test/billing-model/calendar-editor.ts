import type { Random } from '@calbus/testkit';
import type { AmbiguousEditFilter } from './ambiguous-edits.ts';
import { formatUtcTime, type Provider } from './format-feed.ts';
import {
  CLIENTS,
  DAY_COUNT,
  DURATIONS_MINUTES,
  type EventFields,
  formatFields,
  getInstanceFields,
  SLOT_MINUTES,
  type TrueCalendar,
  type TrueEvent,
  type TrueOccurrence,
  toWallTime,
} from './true-calendar.ts';

const MAX_ATTEMPT_COUNT = 50;
/** Prevents an empty feed, which calbus rejects. */
const MIN_EVENT_COUNT = 3;

/** A description of the edit, or undefined if it was not applicable and changed nothing. */
type EditResult = string | undefined;

function retryEdit(tryEdit: () => EditResult): EditResult {
  for (let attempt = 0; attempt < MAX_ATTEMPT_COUNT; attempt++) {
    const description = tryEdit();
    if (description) return description;
  }
  return undefined;
}

/** Applies random edits to the true calendar, in the way that `provider` does. */
export class CalendarEditor {
  readonly #calendar: TrueCalendar;
  readonly #provider: Provider;
  readonly #filter: AmbiguousEditFilter;
  readonly #random: Random;

  constructor(calendar: TrueCalendar, provider: Provider, filter: AmbiguousEditFilter, random: Random) {
    this.#filter = filter;
    this.#calendar = calendar;
    this.#provider = provider;
    this.#random = random;
  }

  addEvent(isRecurring: boolean): EditResult {
    const originNumber = this.#calendar.allocateNumber();
    return retryEdit(() => {
      const fields = {
        day: this.#pickDay(),
        startMinute: this.#pickStartMinute(),
        minutes: this.#random.pickElement(DURATIONS_MINUTES),
        title: `Topic${originNumber}`,
        client: this.#random.pickElement(CLIENTS),
      };
      const length = isRecurring ? 3 + this.#random.nextInt(6) : 1;
      const occurrences = Array.from(
        { length },
        (_, index): TrueOccurrence => ({
          label: `${originNumber}.${index}`,
          originNumber,
          fields: getInstanceFields(fields, index),
          status: 'confirmed',
          isOverride: false,
          adjustment: {},
        }),
      );
      if (!this.#calendar.tryReserveSlots(occurrences.map((occurrence) => [occurrence, occurrence.fields])))
        return undefined;
      this.#calendar.occurrences.push(...occurrences);
      this.#calendar.events.push({ uid: `event-${originNumber}`, isRecurring, fields, occurrences });
      return `add event-${originNumber}: ${length} x ${formatFields(fields)}`;
    });
  }

  editEvent(event: TrueEvent): EditResult {
    return retryEdit(() => {
      const index = this.#random.nextInt(event.occurrences.length);
      const editOccurrence = () => this.#editOccurrence(event, index);
      const editSeries = () => this.#editSeries(event, 0);
      const edits = [
        editOccurrence,
        editOccurrence,
        editOccurrence,
        () => this.#deleteFrom(event, 0),
        () => this.#removeOccurrence(event, index, 'cancelled'),
      ];
      if (event.isRecurring)
        edits.push(
          editSeries,
          editSeries,
          editSeries,
          () => this.#editSeries(event, index),
          () => this.#editSeries(event, index),
          () => this.#removeOccurrence(event, index, 'deleted'),
          () => this.#deleteFrom(event, index),
        );
      return this.#random.pickElement(edits)();
    });
  }

  /** Edits a single event, or overrides an instance. */
  #editOccurrence(event: TrueEvent, index: number): EditResult {
    const occurrence = event.occurrences[index];
    const fields = this.#pickChangedFields(occurrence.fields, this.#pickDay());
    if (!event.isRecurring && !this.#filter.canChangeEvent(event, fields)) return undefined;
    if (occurrence.status !== 'confirmed' || !this.#calendar.tryReserveSlots([[occurrence, fields]]))
      return undefined;
    Object.assign(occurrence, { fields, isOverride: event.isRecurring });
    if (!event.isRecurring) event.fields = fields;
    return `${event.isRecurring ? 'override' : 'edit'} ${occurrence.label}: ${formatFields(fields)}`;
  }

  #removeOccurrence(event: TrueEvent, index: number, status: 'cancelled' | 'deleted'): EditResult {
    const occurrence = event.occurrences[index];
    if (occurrence.status !== 'confirmed') return undefined;
    if (!event.isRecurring && !this.#filter.canChangeEvent(event, event.fields)) return undefined;
    Object.assign(occurrence, { status, isOverride: event.isRecurring });
    return `${status === 'deleted' ? 'EXDATE' : 'cancel'} ${occurrence.label}`;
  }

  /** Deletes the instances from `index` on, which is the whole event if `index` is 0. */
  #deleteFrom(event: TrueEvent, index: number): EditResult {
    const { events } = this.#calendar;
    if (index === 0 && (events.length <= MIN_EVENT_COUNT || !this.#filter.canDeleteEvent(event)))
      return undefined;
    for (const occurrence of event.occurrences.splice(index)) occurrence.status = 'deleted';
    if (index === 0) events.splice(events.indexOf(event), 1);
    return `delete ${event.uid}${index > 0 ? ` from instance ${index}` : ''}`;
  }

  /** Edits the instances from `index` on. If `index` is not 0, they become a new series ("this and following"). */
  #editSeries(event: TrueEvent, index: number): EditResult {
    const previousFields = getInstanceFields(event.fields, index);
    // The start stays in its week. Moving it forward onto one of its own instances is not generated, because that
    // is by design read as a rolling window that dropped the earlier instances.
    const monday = previousFields.day - toWallTime(previousFields).dayOfWeek + 1;
    const fields = this.#pickChangedFields(previousFields, monday + this.#random.nextInt(7));
    if (index === 0 && !this.#filter.canChangeEvent(event, fields)) return undefined;
    const occurrences = event.occurrences.slice(index);
    const claims = occurrences.map((occurrence, weekIndex): [TrueOccurrence, EventFields] => [
      occurrence,
      getInstanceFields(fields, weekIndex),
    ]);
    if (!this.#calendar.tryReserveSlots(claims)) return undefined;

    // When the time changes, Outlook discards the exceptions. The others shift each EXDATE and RECURRENCE-ID.
    const shouldDiscardExceptions =
      this.#provider === 'outlook' && !toWallTime(fields).equals(toWallTime(previousFields));
    for (const [occurrence, instanceFields] of claims) {
      if (shouldDiscardExceptions) Object.assign(occurrence, { status: 'confirmed', isOverride: false });
      if (!occurrence.isOverride) occurrence.fields = instanceFields;
    }
    if (index === 0) {
      event.fields = fields;
      return `edit series ${event.uid}: ${formatFields(fields)}`;
    }
    event.occurrences.length = index;
    event.splitFromUid ??= event.uid;
    const { splitFromUid } = event;
    const googleUid = `${splitFromUid}_R${formatUtcTime(toWallTime(previousFields)).slice(0, -1)}`;
    const isGoogleUidUsable =
      this.#provider === 'google' && !this.#calendar.events.some(({ uid }) => uid === googleUid);
    const uid = isGoogleUidUsable ? googleUid : `event-${this.#calendar.allocateNumber()}`;
    this.#calendar.events.push({ uid, isRecurring: true, fields, occurrences, splitFromUid });
    return `split ${event.uid} at ${occurrences[0].label} into ${uid}: ${formatFields(fields)}`;
  }

  /** Returns `fields` moved to `day` or to another time, resized, renamed or retagged. */
  #pickChangedFields(fields: EventFields, day: number): EventFields {
    const changes = this.#random.pickElement<() => Partial<EventFields>>([
      () => ({ day }),
      () => ({ day, startMinute: this.#pickStartMinute() }),
      () => ({ startMinute: this.#pickStartMinute() }),
      () => ({ minutes: this.#pickOther(DURATIONS_MINUTES, fields.minutes) }),
      () => ({ title: `Topic${this.#calendar.allocateNumber()}` }),
      () => ({ client: this.#pickOther(CLIENTS, fields.client) }),
    ])();
    return { ...fields, ...changes };
  }

  #pickOther<Value>(values: Value[], currentValue: Value): Value {
    return this.#random.pickElement(values.filter((value) => value !== currentValue));
  }

  /** A day before the window is not generated, because no feed would show the occurrence there. */
  #pickDay(): number {
    const { windowStartDay } = this.#calendar;
    return windowStartDay + this.#random.nextInt(DAY_COUNT - windowStartDay);
  }

  #pickStartMinute(): number {
    return (2 + this.#random.nextInt(5)) * SLOT_MINUTES + 30 * this.#random.nextInt(3);
  }
}
