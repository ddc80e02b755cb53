import type { PublishedFeed } from '@calbus/protocol';

export const hasDeletedCalendar = ({ calendars, unavailableCalendars }: PublishedFeed): boolean =>
  unavailableCalendars.some((id) => !calendars.includes(id));

/** Returns undefined if subscribers can read `feed`. */
export function getUnavailableReason(feed: PublishedFeed): string | undefined {
  if (feed.unavailableCalendars.length === 0) return undefined;
  return hasDeletedCalendar(feed)
    ? 'Unavailable, because one of its calendars was deleted. Edit it to confirm the others.'
    : 'Unavailable until each of its calendars has synced.';
}
