import { getOccurrenceKey, type OccurrenceRef } from '@calbus/protocol';
import { type AssignmentResult, createAssigner } from '../assigner.ts';
import type { CalculationContext } from '../calculation-context.ts';
import { createTooManyEntriesError, MAX_ENTRIES } from '../entry-limit.ts';
import { formatEpochSeconds } from '../local-days.ts';
import type { OccurrenceReader, Removal, SourceOccurrence } from '../occurrence-reader.ts';
import { type ClientHost, createClientHostReader } from '../review/ambiguous-clients.ts';
import type { ReviewQuestion } from '../review/review-list.ts';
import { parseTitlePrefix, type TitleStatus } from '../title-prefixes.ts';
import { createParticipationReader, type Participation } from './participation.ts';

/** Bounds the timesheet's size, since every entry of a series repeats the title. */
const MAX_TITLE_LENGTH = 1000;

export const getSummary = ({ summary }: SourceOccurrence): string | null =>
  summary?.slice(0, MAX_TITLE_LENGTH) ?? null;

/** One calendar's copy of an occurrence, reduced to the fields that a timesheet uses. */
export interface MeetingCopy {
  occurrence: OccurrenceRef & { end: string };
  /** `getOccurrenceKey(occurrence)`. */
  key: string;
  isAllDay: boolean;
  isArchived: boolean;
  isPrivate: boolean;
  isWorkingLocation: boolean;
  titleStatus: TitleStatus | undefined;
  participation: Participation;
  assignment: AssignmentResult;
  /** Undefined if no rule bills a client by `attendeeDomain`. */
  clientHosts: ClientHost[] | undefined;
  removal: Removal | undefined;
  /** Set if it is uncertain whether the copy represents real time. */
  question?: Pick<ReviewQuestion, 'id' | 'code' | 'isCounted' | 'detail'>;
  /** Set if a more recent calendar has the same occurrence. */
  isSuperseded?: boolean;
}

export type CopyFactory = (occurrence: SourceOccurrence) => MeetingCopy;

export function createCopyFactory(context: CalculationContext): CopyFactory {
  const { settings, calendars } = context;
  const readClientHosts = createClientHostReader(context);
  const assignOccurrence = createAssigner(settings, calendars);
  const getParticipation = createParticipationReader(settings.me, calendars);
  return (source) => {
    const { occurrenceId, calendarId = '', uid, recurrenceId, start, end } = source;
    const summary = getSummary(source);
    const { status: titleStatus, title } = parseTitlePrefix(summary ?? '');
    const occurrence = { id: occurrenceId, calendarId, uid, recurrenceId, start, end, summary };
    return {
      occurrence,
      key: getOccurrenceKey(occurrence),
      isAllDay: source.allDay,
      isArchived: source.archived ?? false,
      isPrivate: source.isPrivate ?? false,
      isWorkingLocation: source.showAs === 'working_location',
      titleStatus,
      participation: titleStatus === 'declined' ? titleStatus : getParticipation(source),
      assignment: assignOccurrence(source, title),
      clientHosts: readClientHosts?.(source),
      removal: source.removal,
    };
  };
}

export async function loadMeetingCopies(
  readOccurrences: OccurrenceReader,
  createCopy: CopyFactory,
  { days }: CalculationContext,
): Promise<MeetingCopy[]> {
  const copies: MeetingCopy[] = [];
  let previousPeriodEnd: number | undefined;
  for (const period of days.periods) {
    const [start, end] = [days.parseInstant(period.from), days.parseInstant(period.to)];
    const window = { from: formatEpochSeconds(start), to: formatEpochSeconds(end), tz: days.timeZone };
    for await (const source of await readOccurrences(window)) {
      // An occurrence that spans two periods was loaded with the earlier one.
      if (previousPeriodEnd !== undefined && days.parseInstant(source.start) < previousPeriodEnd) continue;
      if (copies.length === MAX_ENTRIES)
        throw createTooManyEntriesError(copies.map(({ occurrence }) => occurrence));
      copies.push(createCopy(source));
    }
    previousPeriodEnd = end;
  }
  return copies;
}
