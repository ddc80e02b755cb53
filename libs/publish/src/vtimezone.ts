import { DAY_MS, type OffsetTransition, type Zone } from '@calbus/ical';
import { formatLocalTime } from './content-format.ts';

function formatUtcOffset(offsetMs: number): string {
  const digits = formatLocalTime(Math.abs(offsetMs)).slice(-6).replace(/00$/, '');
  return (offsetMs < 0 ? '-' : '+') + digits;
}

function formatObservance({ atInstant, offsetBeforeMs, offsetAfterMs }: OffsetTransition): string {
  const componentName = offsetAfterMs > offsetBeforeMs ? 'DAYLIGHT' : 'STANDARD';
  const offsetLines = `TZOFFSETFROM:${formatUtcOffset(offsetBeforeMs)}\r\nTZOFFSETTO:${formatUtcOffset(offsetAfterMs)}`;
  return `BEGIN:${componentName}\r\nDTSTART:${formatLocalTime(atInstant + offsetBeforeMs)}\r\n${offsetLines}\r\nEND:${componentName}\r\n`;
}

/**
 * Returns a VTIMEZONE that is valid from `from` to `to`. It lists each transition, since clients can
 * misinterpret an RRULE.
 */
export function formatVtimezone(zone: Zone, from: number, to: number): string {
  // Some clients require both a DAYLIGHT and a STANDARD observance, so the range starts a year early.
  const start = from - 366 * DAY_MS;
  const initialOffsetMs = zone.getOffsetAt(start);
  const transitions = [
    { atInstant: start, offsetBeforeMs: initialOffsetMs, offsetAfterMs: initialOffsetMs },
    ...zone.getTransitions(start + 1, to + DAY_MS),
  ];
  return `BEGIN:VTIMEZONE\r\nTZID:${zone.name}\r\n${transitions.map(formatObservance).join('')}END:VTIMEZONE\r\n`;
}
