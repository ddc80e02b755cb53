import type { Calendar } from '@calbus/client';

export const toShortId = (id: string): string => id.slice(0, 8);

/** Matches `nameOrId`, ignoring case, against each ID, short ID and name. Throws unless exactly one matches. */
export function findCalendar(calendars: Calendar[], nameOrId: string): Calendar {
  const searchKey = nameOrId.toLowerCase();
  const [match, ...otherMatches] = calendars.filter(({ id, name }) =>
    [id, toShortId(id), name.toLowerCase()].includes(searchKey),
  );
  if (!match)
    throw new Error(`There is no calendar "${nameOrId}". \`calbus list\` shows their names and IDs.`);
  if (otherMatches.length === 0) return match;
  const ids = [match, ...otherMatches].map(({ id }) => id).join(', ');
  throw new Error(`Several calendars are named "${nameOrId}". Pass one of their IDs: ${ids}.`);
}

export function createCalendarNameLookup(calendars: Calendar[]): (calendarId: string) => string {
  const namesById = new Map(calendars.map(({ id, name }) => [id, name]));
  return (calendarId) => namesById.get(calendarId) ?? toShortId(calendarId);
}
