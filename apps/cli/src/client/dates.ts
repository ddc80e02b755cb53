export const DAY_MS = 86_400_000;

export const getLocalTimeZone = (): string => new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC';

/** Returns a function that formats an instant as `2026-03-02 09:00` in `timeZone`. */
export function createDateTimeFormatter(timeZone?: string): (instant: string | number) => string {
  let formatter: Intl.DateTimeFormat;
  try {
    // The Swedish locale formats dates as ISO 8601.
    formatter = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  } catch {
    throw new Error(`"${timeZone}" is not an IANA time zone, such as Europe/Copenhagen.`);
  }
  return (instant) => formatter.format(new Date(instant));
}

export const getCurrentDate = (timeZone?: string): string =>
  createDateTimeFormatter(timeZone)(Date.now()).slice(0, 10);

export function addDays(date: string, dayCount: number): string {
  const isoTimestamp = new Date(Date.parse(date.slice(0, 10)) + dayCount * DAY_MS).toJSON();
  if (!isoTimestamp) throw new Error(`"${date}" is not a date, such as 2026-03-01.`);
  return isoTimestamp.slice(0, 10);
}

export const formatWeekday = (date: string): string => new Date(date).toUTCString().slice(0, 3);
