/** Stored in the TZIDs of events. */
const DEFAULT_TZID_SUFFIX = ' (X-WR-TIMEZONE)';

/**
 * Returns the TZID for the floating times of a later VCALENDAR in a file. It resolves to the calendar's
 * `timeZone` if that is set, else to `tzid`.
 */
export const encodeDefaultTzid = (tzid: string): string => tzid + DEFAULT_TZID_SUFFIX;

/** The inverse of `encodeDefaultTzid`. Returns undefined for any other TZID. */
export const decodeDefaultTzid = (tzid: string): string | undefined =>
  tzid.endsWith(DEFAULT_TZID_SUFFIX) ? tzid.slice(0, -DEFAULT_TZID_SUFFIX.length) : undefined;
