import type { Occurrence } from '@calbus/client';
import { Anchor } from '@mantine/core';
import { Link } from 'wouter';
import { useCalendarNames } from '../api/use-calendars.ts';
import { formatTimeSpan } from '../format/times.ts';
import { DescriptionList } from '../ui/description-list.tsx';
import { getFirstDay } from './group-by-day.ts';

export const getOccurrenceTitle = ({ summary }: { summary: string | null }): string =>
  summary?.trim() || '(No title)';

function formatAttendee({ name, email }: Occurrence['attendees'][number]): string {
  return name && email && name !== email ? `${name} (${email})` : (name ?? email ?? 'Unnamed');
}

/** A feed is untrusted, so a URL with any other scheme, such as `javascript:`, is shown as text. */
const LINKABLE_URL = /^(https?|tel):/i;

function FeedLink({ url, label }: { url: string; label?: string | null }) {
  return (
    <div>
      {label && `${label}: `}
      {LINKABLE_URL.test(url) ? (
        <Anchor href={url} target="_blank" rel="noreferrer" inherit>
          {url}
        </Anchor>
      ) : (
        url
      )}
    </div>
  );
}

interface Props {
  occurrence: Occurrence;
  /** Returns the URL of the schedule on `date`. Without it, the details have no such link. */
  getDayHref: ((date: string) => string) | undefined;
}

export function OccurrenceDetails({ occurrence, getDayHref }: Props) {
  const { calendarId, organizer, url, conferences, showAs } = occurrence;
  const calendarNames = useCalendarNames();
  return (
    <DescriptionList
      items={{
        When: (
          <>
            <div>{formatTimeSpan(occurrence)}</div>
            {getDayHref && (
              <Anchor component={Link} href={getDayHref(getFirstDay(occurrence))} inherit>
                Show this day
              </Anchor>
            )}
          </>
        ),
        Where: occurrence.location,
        Join:
          conferences.length > 0 &&
          conferences.map((conference) => <FeedLink key={conference.url} {...conference} />),
        Link: url && <FeedLink url={url} />,
        Status: occurrence.status?.toLowerCase(),
        'Shown as': showAs !== 'busy' && showAs.replace('_', ' '),
        Visibility: occurrence.class?.toLowerCase(),
        Organizer: organizer && formatAttendee(organizer),
        Guests: occurrence.attendees.map(formatAttendee).join('\n'),
        Categories: occurrence.categories.join(', '),
        Notes: occurrence.description,
        Kept: occurrence.archived && 'The feed has dropped this past event, and calbus kept it.',
        Calendar: (
          <Anchor component={Link} href={`/app/calendars?open=${calendarId}`} inherit>
            {calendarNames[calendarId]}, and its history
          </Anchor>
        ),
      }}
    />
  );
}
