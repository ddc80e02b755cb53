import type { EventFields, TrueCalendar, TrueEvent } from './true-calendar.ts';

/** With regenerated UIDs, the oldest event is linked to one with the same title only within this distance. */
const MAX_LINKED_MOVE_DAYS = 6;

/**
 * Rejects the edits of one fetch interval that produce the same feeds as another edit with another true total. calbus
 * resolves each by design in favour of the other edit, so no assertion could hold for both.
 */
export class AmbiguousEditFilter {
  /** Events that must stay as they are until the fetch, because they show that another one is not the oldest. */
  readonly pinnedEvents = new Set<TrueEvent>();
  readonly #calendar: TrueCalendar;
  readonly #regeneratesUids: boolean;
  readonly #returningEvent: TrueEvent | undefined;

  /** `calendar` must be in the state of the previous fetch. */
  constructor(calendar: TrueCalendar, regeneratesUids: boolean) {
    this.#calendar = calendar;
    this.#regeneratesUids = regeneratesUids;
    this.#returningEvent = calendar.omittedEvent;
  }

  canDeleteEvent(event: TrueEvent): boolean {
    // The deletion of an omitted event changes no feed.
    if (event === this.#returningEvent) return false;
    // Trimming a series and deleting the remainder equals deleting all of it, which one review item settles.
    if (event.isTrimmed) return false;
    // In a feed that the user has confirmed as rolling, deleting the oldest event equals its ageing off.
    return !this.#calendar.isConfirmedRolling || this.#tryPinOlderEvent(event);
  }

  /** Whether a single event, or a series as a whole, can be changed to `fields`, or be cancelled with them. */
  canChangeEvent(event: TrueEvent, fields: EventFields): boolean {
    const movedDays = Math.abs(fields.day - event.fields.day);
    // Trimming a series and moving it by 4 days equals trimming one more instance and moving it back by 3.
    if (event.isTrimmed && movedDays > 3) return false;

    const isReturning = event === this.#returningEvent;
    if (!this.#regeneratesUids || (!isReturning && movedDays <= MAX_LINKED_MOVE_DAYS)) return true;
    // With a new UID, this equals the loss of the event and the addition of another. That needs no question if the
    // user has restored the lost event, or if it is the oldest: it may have aged off, together with its adjustments.
    if (isReturning && this.#calendar.lastRestoredEvent === event) return false;
    // One review item cannot settle both the trimmed instances and the copies of the edited ones.
    if (event.isTrimmed) return false;
    const isAdjusted = event.occurrences.some(({ adjustment }) => Object.keys(adjustment).length > 0);
    if (!this.#calendar.isConfirmedRolling && !isAdjusted) return true;
    return !isReturning && this.#tryPinOlderEvent(event);
  }

  #tryPinOlderEvent({ fields: { day } }: TrueEvent): boolean {
    const olderEvent = this.#calendar
      .listServedEvents()
      .find(
        ({ isRecurring, fields, occurrences }) =>
          !isRecurring && occurrences[0].status === 'confirmed' && fields.day < day,
      );
    if (olderEvent) this.pinnedEvents.add(olderEvent);
    return olderEvent !== undefined;
  }
}
