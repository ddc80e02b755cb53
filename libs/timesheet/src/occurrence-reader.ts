import type { Occurrence } from '@calbus/protocol';

export interface Attendee {
  email: string | null;
  status?: unknown;
}

/** Past time that a feed no longer lists. */
export interface Removal {
  /** Shared by the occurrences that one series lost in one sync. */
  id: string;
  /** `aged`: it is known to have left a rolling window. */
  cause: 'aged' | 'likely_aged' | 'possibly_aged' | 'deleted';
}

/** The occurrence fields that a timesheet reads. An occurrence from a file has none of the stored ones. */
export interface SourceOccurrence
  extends Pick<Occurrence, 'uid' | 'recurrenceId' | 'start' | 'end' | 'allDay' | 'summary'> {
  categories: readonly string[];
  organizer: { email: string | null } | null;
  attendees: readonly Attendee[];
  status?: string | null;
  showAs?: Occurrence['showAs'];
  isPrivate?: boolean;
  calendarId?: string;
  /** The stable identity, which becomes `OccurrenceRef.id`. */
  occurrenceId?: string;
  archived?: boolean;
  removal?: Removal | undefined;
}

export interface OccurrenceWindow {
  from: string;
  to: string;
  tz: string;
}

export type OccurrenceReader = (
  window: OccurrenceWindow,
) => AsyncIterable<SourceOccurrence> | Promise<Iterable<SourceOccurrence>>;
