import { ApiError, getOccurrenceKey, type OccurrenceRef, type Period } from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import { addDays, formatEpochSeconds, type LocalDays } from '../local-days.ts';
import type { OccurrenceReader } from '../occurrence-reader.ts';
import type { Meeting } from './group-meetings.ts';
import type { MeetingCopy } from './meeting-copies.ts';
import type { RemovalQuestionFactory } from './removed-copies.ts';

/** How far outside the loaded days to look for an occurrence that may have been moved. */
const SEARCH_MARGIN_DAYS = 366;

/** Returns undefined if the key does not apply to `occurrence`. */
type KeyFunction = (occurrence: OccurrenceRef) => string | undefined;

const getIdentityKey: KeyFunction = ({ calendarId, id }) => id && `${calendarId}\n${id}`;

/** Matches the copy in another calendar, or in a calendar that was deleted and added again. */
const getSharedIdentityKey: KeyFunction = ({ id, summary }) => id && `${id}\n${summary}`;

/** Applies only if the reference's calendar is deleted, since two existing calendars may reuse one UID. */
const getOccurrenceIdKey: KeyFunction = ({ id }) => id;

const getInstanceKey: KeyFunction = ({ calendarId, uid, recurrenceId }) =>
  uid === null ? undefined : `${calendarId}\n${uid}\n${recurrenceId}`;

/** Like `getSharedIdentityKey`, for a reference without an `id`. */
const getSharedInstanceKey: KeyFunction = ({ uid, recurrenceId, summary }) =>
  uid === null ? undefined : `${uid}\n${recurrenceId}\n${summary}`;

const getContentKey: KeyFunction = ({ calendarId, start, summary }) => `${calendarId}\n${start}\n${summary}`;

/** Matches the copy in a calendar that replaces a deleted one and has other UIDs. */
const getSharedContentKey: KeyFunction = ({ start, summary }) => `${start}\n${summary}`;

const getUidlessSlotKey: KeyFunction = ({ calendarId, uid, start }) =>
  uid === null ? `${calendarId}\n${start}` : undefined;

const NEARBY_KEY_FUNCTIONS = [
  getIdentityKey,
  getOccurrenceKey,
  getInstanceKey,
  getOccurrenceIdKey,
  getSharedInstanceKey,
];

/** An occurrence outside the loaded days. */
interface NearbyOccurrence {
  start: string;
  end: string;
  /** Set if its feed no longer lists it, and it is not counted. */
  removalId: string | undefined;
}

export interface MeetingMatch {
  meeting: Meeting;
  isExact: boolean;
  /** Only the start and the title are equal. */
  isContentMatch: boolean;
}

/** Finds the meeting that a stored reference, of an adjustment or a locked line, now denotes. */
export class MeetingIndex {
  readonly #meetings: Meeting[];
  readonly #days: LocalDays;
  readonly #isCalendarAbsent: CalculationContext['isCalendarAbsent'];
  readonly #readOccurrences: OccurrenceReader;
  readonly #createRemovalQuestion: RemovalQuestionFactory;
  readonly #removalIdsByKey = new Map<string | undefined, string>();
  /** A null value marks a key that several meetings share. */
  readonly #indexes = new Map<KeyFunction, Map<string, Meeting | null>>();
  #nearbyOccurrences: Promise<Map<string | undefined, NearbyOccurrence>> | undefined;

  constructor(
    meetings: Meeting[],
    copies: MeetingCopy[],
    { days, isCalendarAbsent }: CalculationContext,
    readOccurrences: OccurrenceReader,
    createRemovalQuestion: RemovalQuestionFactory,
  ) {
    this.#meetings = meetings;
    this.#days = days;
    this.#isCalendarAbsent = isCalendarAbsent;
    this.#readOccurrences = readOccurrences;
    this.#createRemovalQuestion = createRemovalQuestion;
    for (const { occurrence, removal, question } of copies)
      if (removal && question?.isCounted === false)
        this.#removalIdsByKey.set(getIdentityKey(occurrence), removal.id);
  }

  readonly #getSeriesDateKey: KeyFunction = ({ calendarId, uid, recurrenceId }) =>
    recurrenceId && !Number.isNaN(Date.parse(recurrenceId))
      ? `${calendarId}\n${uid}\n${this.#days.toLocalDate(recurrenceId)}`
      : undefined;

  /** A reference without an `id` predates identities, so its UID and original date stand in for one. */
  async findMeeting(reference: OccurrenceRef): Promise<MeetingMatch | undefined> {
    const exactMeeting = this.#lookUp(reference.id ? getIdentityKey : getOccurrenceKey, reference);
    if (exactMeeting) return { meeting: exactMeeting, isExact: true, isContentMatch: false };
    const fallbackKeyFunctions = reference.id
      ? [getOccurrenceKey, getSharedIdentityKey, getContentKey]
      : [getInstanceKey, this.#getSeriesDateKey, getUidlessSlotKey, getContentKey, getSharedInstanceKey];
    if (this.#isCalendarAbsent(reference.calendarId))
      fallbackKeyFunctions.push(getOccurrenceIdKey, getSharedContentKey);
    for (const getKey of fallbackKeyFunctions) {
      const meeting = this.#lookUp(getKey, reference);
      if (!meeting) continue;
      const isElsewhere = await this.#isCountedNearby(
        getIdentityKey(reference) ?? getOccurrenceKey(reference),
      );
      const isContentMatch = getKey === getContentKey || getKey === getSharedContentKey;
      return isElsewhere ? undefined : { meeting, isExact: false, isContentMatch };
    }
    return undefined;
  }

  /** Whether the occurrence still exists outside the loaded days. */
  async existsElsewhere(reference: OccurrenceRef): Promise<boolean> {
    const key = getIdentityKey(reference) ?? getInstanceKey(reference);
    return key !== undefined && this.#isCountedNearby(key);
  }

  /** Returns the days of the occurrence, or of its retained copy, if they are outside the loaded days. */
  async findPeriodElsewhere(reference: OccurrenceRef): Promise<Period | undefined> {
    const key = this.#isCalendarAbsent(reference.calendarId)
      ? (getOccurrenceIdKey(reference) ?? getSharedInstanceKey(reference))
      : (getIdentityKey(reference) ?? getInstanceKey(reference));
    const occurrence = key && (await this.#loadNearbyOccurrences()).get(key);
    if (!occurrence) return undefined;
    return {
      from: this.#days.toLocalDate(occurrence.start),
      to: addDays(this.#days.toLocalDate(occurrence.end), 1),
    };
  }

  /**
   * Returns the ID of the removal that keeps the occurrence from being counted, if there is one. It is a fact of each
   * question that the removal causes, so that an answer given during a glitch does not apply to a later deletion.
   */
  async findRemovalId(reference: OccurrenceRef): Promise<string | undefined> {
    const key = getIdentityKey(reference);
    if (!key) return undefined;
    return this.#removalIdsByKey.get(key) ?? (await this.#loadNearbyOccurrences()).get(key)?.removalId;
  }

  async #isCountedNearby(key: string): Promise<boolean> {
    const occurrence = (await this.#loadNearbyOccurrences()).get(key);
    return occurrence !== undefined && occurrence.removalId === undefined;
  }

  #lookUp(getKey: KeyFunction, reference: OccurrenceRef): Meeting | undefined {
    const key = getKey(reference);
    if (key === undefined) return undefined;
    return this.#indexes.getOrInsertComputed(getKey, () => this.#buildIndex(getKey)).get(key) ?? undefined;
  }

  #buildIndex(getKey: KeyFunction): Map<string, Meeting | null> {
    const index = new Map<string, Meeting | null>();
    for (const meeting of this.#meetings) {
      for (const { occurrence } of meeting) {
        const key = getKey(occurrence);
        if (key !== undefined && index.getOrInsert(key, meeting) !== meeting) index.set(key, null);
      }
    }
    return index;
  }

  #loadNearbyOccurrences(): Promise<Map<string | undefined, NearbyOccurrence>> {
    this.#nearbyOccurrences ??= this.#readNearbyOccurrences();
    return this.#nearbyOccurrences;
  }

  async #readNearbyOccurrences(): Promise<Map<string | undefined, NearbyOccurrence>> {
    const days = this.#days;
    const occurrencesByKey = new Map<string | undefined, NearbyOccurrence>();
    const formatDayStart = (date: string): string => formatEpochSeconds(days.parseInstant(date));
    const margins = days.periods.flatMap(({ from, to }) => [
      { from: addDays(from, -SEARCH_MARGIN_DAYS), to: from },
      { from: to, to: addDays(to, SEARCH_MARGIN_DAYS) },
    ]);
    try {
      for (const { from, to } of margins) {
        const window = { from: formatDayStart(from), to: formatDayStart(to), tz: days.timeZone };
        for await (const source of await this.#readOccurrences(window)) {
          const isLoaded =
            days.getOverlappingDays(days.parseInstant(source.start), days.parseInstant(source.end)).length >
            0;
          if (isLoaded) continue;
          const { occurrenceId: id, calendarId = '', uid, recurrenceId, start, summary } = source;
          const occurrence = { id, calendarId, uid, recurrenceId, start, summary };
          const { end, removal } = source;
          const isRemoved = removal && this.#createRemovalQuestion(calendarId, removal)?.isCounted === false;
          const nearby = { start, end, removalId: isRemoved ? removal.id : undefined };
          for (const getKey of NEARBY_KEY_FUNCTIONS) {
            if (isRemoved) occurrencesByKey.getOrInsert(getKey(occurrence), nearby);
            else occurrencesByKey.set(getKey(occurrence), nearby);
          }
        }
      }
    } catch (error) {
      // An incomplete search only results in a review item that was not needed.
      if (!(error instanceof ApiError && error.code === 'too_many_occurrences')) throw error;
    }
    return occurrencesByKey;
  }
}
