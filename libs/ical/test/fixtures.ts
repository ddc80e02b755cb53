import { expand, FeedScanner } from '../src/index.ts';

/** Joins content lines with CRLF. One string may contain several lines, separated by ` | `. */
const joinLines = (parts: string[]) => parts.flatMap((part) => part.split(' | ')).join('\r\n');

export const buildComponent = (name: string, ...parts: string[]) =>
  joinLines([`BEGIN:${name}`, ...parts, `END:${name}`]);
export const buildEvent = (...parts: string[]) => buildComponent('VEVENT', ...parts);
export const buildCalendar = (...parts: string[]) =>
  `${buildComponent('VCALENDAR', 'VERSION:2.0', ...parts)}\r\n`;

/** Builds a VTIMEZONE with the Central European rules since 1996, in Outlook's format. */
export const buildCentralEuropeZone = (tzid: string) =>
  buildComponent(
    'VTIMEZONE',
    `TZID:${tzid}`,
    buildComponent(
      'STANDARD',
      'DTSTART:16010101T030000 | TZOFFSETFROM:+0200 | TZOFFSETTO:+0100',
      'RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10',
    ),
    buildComponent(
      'DAYLIGHT',
      'DTSTART:16010101T020000 | TZOFFSETFROM:+0100 | TZOFFSETTO:+0200',
      'RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3',
    ),
  );

export const expandFeed = (text: string | Uint8Array, options = {}) =>
  expand(typeof text === 'string' ? Buffer.from(text) : text, {
    from: '2024-01-01',
    to: '2027-01-01',
    ...options,
  });

export const getStarts = async (text: string | Uint8Array, options = {}) =>
  (await expandFeed(text, options)).occurrences.map(({ start }) => start);

export const getSpans = async (text: string, options = {}) =>
  (await expandFeed(text, options)).occurrences.map(({ start, end }) => `${start}/${end}`);

/** Scans `text` in chunks of `getChunkSize()` bytes, reusing one buffer for all chunks. */
export function scanFeed(text: string | Uint8Array, getChunkSize = () => 65_536, charset?: string) {
  const bytes = Buffer.from(text);
  const events = [];
  const scanner = new FeedScanner({ charset, onEvent: (scannedEvent) => events.push(scannedEvent) });
  const chunkBuffer = Buffer.alloc(bytes.length);
  for (let offset = 0; offset < bytes.length;) {
    const byteCount = bytes.copy(chunkBuffer, 0, offset, offset + getChunkSize());
    scanner.push(chunkBuffer.subarray(0, byteCount));
    offset += byteCount;
  }
  return { metadata: scanner.end(), events, warnings: scanner.warnings.toArray() };
}
