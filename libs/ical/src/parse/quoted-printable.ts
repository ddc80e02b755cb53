import { TextDecoder } from 'node:util';
import { decode as decodeEscapes } from 'libqp';

/** Matches a quoted-printable line. Excludes the unused properties, whose lines are truncated while streaming. */
export const QUOTED_PRINTABLE_LINE = /^(?!X-|ATTACH)[^:]*[;=]"?QUOTED-PRINTABLE"?(;[^:]*)?:/i;

/** Matches a line that is a property although it follows a soft line break, since a value can end in a stray `=`. */
export const PROPERTY_LINE =
  /^(BEGIN|END|UID|DT(START|END|STAMP)|DURATION|(R|EX)(RULE|DATE)|RECURRENCE-ID|SEQUENCE|SUMMARY|DESCRIPTION|LOCATION|CATEGORIES|STATUS|TRANSP|CLASS|PRIORITY|URL|ORGANIZER|ATTENDEE|CREATED|LAST-MODIFIED|X-[A-Z-]+)(;|:(?! ))/;

/** Matches the rest of an `=XX` escape that an ordinary fold split after its `=`. */
export const FOLDED_ESCAPE = /^[ \t][\dA-F]{2}/;

/** From an escape to the last ASCII character of its run. A multi-byte character can end in an unescaped byte. */
const ENCODED_RUN = /=(?:[\t -~]*[!-~])?/g;

/** Decodes a value whose soft line breaks are already removed. Returns undefined if `charset` is unknown or wrong. */
export function decodeQuotedPrintable(value: string, charset: string): string | undefined {
  try {
    const decoder = new TextDecoder(charset, { fatal: true });
    return value.replace(ENCODED_RUN, (run) => decoder.decode(decodeEscapes(run))).replace(/\r\n?/g, '\n');
  } catch {
    return undefined;
  }
}
