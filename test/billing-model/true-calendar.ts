export const TIME_ZONE = 'Europe/Copenhagen';
export const CLIENTS = ['Acme', 'Globex'];
/** Any multiple of 30 minutes has an exact amount at 100.00 an hour. */
export const DURATIONS_MINUTES = [30, 60, 90, 120];
/** Events are in the first three months, which include a DST change. The fourth only receives corrections. */
export const MONTHS = [0, 1, 2, 3].map((index) => {
  const from = Temporal.PlainDate.from('2025-10-01').add({ months: index });
  return { from: from.toString(), to: from.add({ months: 1 }).toString() };
});
export const DAY_COUNT = 92;
/** An occurrence starts in the first hour of a slot, so it ends within that slot at any duration. */
export const SLOT_MINUTES = 180;

const FIRST_MIDNIGHT = Temporal.PlainDateTime.from(MONTHS[0].from);

export interface EventFields {
  /** Days since the start of `MONTHS`. */
  day: number;
  /** Wall-clock minutes since midnight. */
  startMinute: number;
  minutes: number;
  title: string;
  client: string;
}

export interface TrueAdjustment {
  excluded?: true;
  minutes?: number;
  client?: string;
}

/** The object is the occurrence's true identity: edits mutate it, and never replace it. */
export interface TrueOccurrence {
  /** The event's number and the instance's index at creation, such as `3.0`. */
  label: string;
  /** The number of the event that created it. A split does not change it. */
  originNumber: number;
  fields: EventFields;
  status: 'confirmed' | 'cancelled' | 'deleted';
  isOverride: boolean;
  adjustment: TrueAdjustment;
}

/** A single event, or a weekly series. */
export interface TrueEvent {
  uid: string;
  isRecurring: boolean;
  /** The fields of the first instance, without its override. */
  fields: EventFields;
  /** One per week, including the deleted ones. */
  occurrences: TrueOccurrence[];
  /** Whether the window has dropped instances since a feed last listed the event. */
  isTrimmed?: boolean;
  /** The UID of the first series in a chain of splits. */
  splitFromUid?: string;
}

export const toWallTime = ({ day, startMinute }: EventFields): Temporal.PlainDateTime =>
  FIRST_MIDNIGHT.add({ days: day, minutes: startMinute });

export const formatSummary = ({ client, title }: EventFields): string => `[${client}] ${title}`;

export const formatFields = (fields: EventFields): string =>
  `${toWallTime(fields).toString({ smallestUnit: 'minute' })} ${fields.minutes} min ${formatSummary(fields)}`;

export const getInstanceFields = (fields: EventFields, index: number): EventFields => ({
  ...fields,
  day: fields.day + 7 * index,
});

export function getTrueMinutes(
  { status, fields }: TrueOccurrence,
  client: string,
  adjustment: TrueAdjustment,
): number {
  if (status !== 'confirmed' || adjustment.excluded) return 0;
  return (adjustment.client ?? fields.client) === client ? (adjustment.minutes ?? fields.minutes) : 0;
}

const getSlotKey = ({ day, startMinute }: Pick<EventFields, 'day' | 'startMinute'>): string =>
  `${day}/${Math.floor(startMinute / SLOT_MINUTES)}`;

/**
 * What really took place. A time slot belongs permanently to the first occurrence that uses it. So nothing overlaps,
 * and any start time that calbus reports identifies a true occurrence without the use of calbus's own IDs.
 */
export class TrueCalendar {
  /** The events that are neither deleted nor outside the rolling window. */
  events: TrueEvent[] = [];
  readonly occurrences: TrueOccurrence[] = [];
  /** The first day of the rolling window. */
  windowStartDay = 0;
  /** The event that the current feed omits because of a glitch. */
  omittedEvent: TrueEvent | undefined;
  /** `omittedEvent`, if the user has counted any of its time since the last fetch. */
  lastRestoredEvent: TrueEvent | undefined;
  /** Whether the user has counted a `vanished_time` item, which declares the feed a rolling window. */
  isConfirmedRolling = false;
  readonly #ownersBySlot = new Map<string, TrueOccurrence>();
  #lastNumber = 0;

  allocateNumber(): number {
    return ++this.#lastNumber;
  }

  /** Reserves the slots of all `claims`, or returns false if any is outside the window or has another owner. */
  tryReserveSlots(claims: [TrueOccurrence, EventFields][]): boolean {
    const areAvailable = claims.every(
      ([occurrence, fields]) =>
        fields.day >= this.windowStartDay &&
        fields.day < DAY_COUNT &&
        (this.#ownersBySlot.get(getSlotKey(fields)) ?? occurrence) === occurrence,
    );
    if (areAvailable)
      for (const [occurrence, fields] of claims) this.#ownersBySlot.set(getSlotKey(fields), occurrence);
    return areAvailable;
  }

  /** Returns the occurrence that is or was at the instant `start`. */
  getOccurrenceAt(start: string): TrueOccurrence {
    const time = Temporal.Instant.from(start).toZonedDateTimeISO(TIME_ZONE).toPlainDateTime();
    const slot = { day: FIRST_MIDNIGHT.until(time).days, startMinute: time.hour * 60 + time.minute };
    const occurrence = this.#ownersBySlot.get(getSlotKey(slot));
    if (!occurrence) throw new Error(`calbus reports an occurrence at ${start}, where there never was one`);
    return occurrence;
  }

  listServedEvents(): TrueEvent[] {
    return this.events.filter((event) => event !== this.omittedEvent);
  }

  /** Whether `occurrence` took place, but is outside the window or omitted by a glitch. */
  isMissingFromFeed(occurrence: TrueOccurrence): boolean {
    return (
      occurrence.status === 'confirmed' &&
      !this.listServedEvents().some(({ occurrences }) => occurrences.includes(occurrence))
    );
  }

  /**
   * Drops the single events before `day`, and trims the start of each series. Dropped occurrences keep their fields
   * from then on, because no feed would show an edit to them.
   */
  advanceWindow(day: number): void {
    this.windowStartDay = day;
    for (const event of this.events) {
      while (event.occurrences[0]?.fields.day < day && event.fields.day < day) {
        event.occurrences.shift();
        event.isTrimmed = true;
        event.fields = getInstanceFields(event.fields, 1);
      }
    }
    this.events = this.events.filter(({ occurrences }) => occurrences.length > 0);
  }
}
