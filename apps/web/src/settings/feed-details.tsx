import type { PublishedFeed } from '@calbus/protocol';
import { formatPlural } from '../format/numbers.ts';
import { formatDateTime } from '../format/times.ts';
import { DescriptionList } from '../ui/description-list.tsx';
import { CalendarNames } from './calendar-names.tsx';
import { getUnavailableReason } from './feed-status.ts';

export function FeedDetails({ feed }: { feed: PublishedFeed }) {
  const { id, name, calendars, details, q, pastDays, futureDays, createdAt } = feed;
  return (
    <DescriptionList
      items={{
        Name: name,
        Status: getUnavailableReason(feed) ?? 'Available',
        Calendars: calendars.length > 0 ? <CalendarNames calendarIds={calendars} /> : 'None',
        Shows: details ? 'Titles, places and notes, except of private events' : 'Only busy times',
        Events: q ? `Only those that mention “${q}”` : 'All',
        Period: `${formatPlural(pastDays, 'day')} before today to ${formatPlural(futureDays, 'day')} after`,
        Link: 'It was shown once, and calbus does not store it. If it is lost, publish a new feed and revoke this one.',
        Published: formatDateTime(createdAt),
        ID: id,
      }}
    />
  );
}
