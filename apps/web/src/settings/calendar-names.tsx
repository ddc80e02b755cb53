import { useCalendarNames } from '../api/use-calendars.ts';

export function CalendarNames({ calendarIds }: { calendarIds: string[] }) {
  const namesById = useCalendarNames();
  return calendarIds.map((id) => namesById[id] ?? '…').join('\n');
}
