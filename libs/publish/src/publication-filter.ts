import { hash } from 'node:crypto';
import type { CalendarEvent, Occurrence, Zone } from '@calbus/ical';
import { isPrivateEvent } from '@calbus/ical';

export interface CandidateOccurrence {
  occurrence: Occurrence;
  /** The calendar's default zone, if any. */
  calendarZone: Zone | undefined;
}

/** An occurrence with the data that is visible to subscribers. */
export interface PublishedEntry extends CandidateOccurrence {
  uid: string;
  /** Undefined if the entry is published as "Busy". */
  visibleEvent: CalendarEvent | undefined;
}

export interface PublicationFilterOptions {
  /** Hashed with each UID, so that subscribers cannot recover source UIDs or correlate two feeds. */
  salt: string;
  includeDetails: boolean;
  /** UIDs of private series. Their overrides are private even without a CLASS property. */
  privateUids: ReadonlySet<string | null>;
}

/** Emits each meeting once, and includes its details only if no copy is private. */
export class PublicationFilter {
  readonly #options: PublicationFilterOptions;
  readonly #emitEntry: (entry: PublishedEntry) => void;
  readonly #countsByDigest = new Map<string, number>();
  /** The copies of each meeting that starts at `#currentStart`. */
  readonly #pendingMeetings = new Map<string, [CandidateOccurrence, ...CandidateOccurrence[]]>();
  #currentStart = Number.NaN;

  constructor(options: PublicationFilterOptions, emitEntry: (entry: PublishedEntry) => void) {
    this.#options = options;
    this.#emitEntry = emitEntry;
  }

  /** Calls must be in ascending order of `occurrence.start`. */
  add(copy: CandidateOccurrence): void {
    const { start, end, event, recurrenceId } = copy.occurrence;
    if (start !== this.#currentStart) this.flush();
    this.#currentStart = start;
    const key = event.uid === null ? `#${this.#pendingMeetings.size}` : `${end} ${recurrenceId} ${event.uid}`;
    if (!this.#pendingMeetings.get(key)?.push(copy)) this.#pendingMeetings.set(key, [copy]);
  }

  flush(): void {
    const { includeDetails, privateUids } = this.#options;
    const isPrivateCopy = ({ occurrence: { event } }: CandidateOccurrence) =>
      isPrivateEvent(event) || privateUids.has(event.uid);
    for (const copies of this.#pendingMeetings.values()) {
      const nonTransparentCopy = copies.find(({ occurrence }) => !occurrence.event.transparent);
      const areDetailsVisible = includeDetails && !copies.some(isPrivateCopy);
      if (!areDetailsVisible && !nonTransparentCopy) continue;
      const { occurrence, calendarZone } = nonTransparentCopy ?? copies[0];
      this.#emitEntry({
        occurrence,
        calendarZone,
        uid: this.#createPublishedUid(occurrence),
        visibleEvent: areDetailsVisible ? occurrence.event : undefined,
      });
    }
    this.#pendingMeetings.clear();
  }

  /** The UID is stable when an occurrence moves, so that subscribers update the event instead of adding one. */
  #createPublishedUid({ event, recurrenceId, start }: Occurrence): string {
    const identityKey = event.uid === null ? `#${start}` : `${recurrenceId} ${event.uid}`;
    const digest = hash('sha256', `${this.#options.salt} ${identityKey}`).slice(0, 32);
    const previousCount = this.#countsByDigest.get(digest) ?? 0;
    this.#countsByDigest.set(digest, previousCount + 1);
    return previousCount ? `${digest}-${previousCount}` : digest;
  }
}
