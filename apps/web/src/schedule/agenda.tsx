import type { Occurrence } from '@calbus/client';
import { Box, Button, Center, Text, Title, UnstyledButton } from '@mantine/core';
import { CalendarSearch } from 'lucide-react';
import { useMemo, useState } from 'react';
import { useCalendarNames } from '../api/use-calendars.ts';
import { formatCount } from '../format/numbers.ts';
import { formatDay, formatTimeSpan } from '../format/times.ts';
import { EmptyState } from '../ui/empty-state.tsx';
import { formatDayTimes } from './day-times.ts';
import { getFirstDay, getLastDay, groupByOverlappingDay } from './group-by-day.ts';
import { OccurrenceTitle } from './occurrence-title.tsx';

const PAGE_SIZE = 200;

interface RowOptions {
  getColor(calendarId: string): string;
  onSelectOccurrence(occurrence: Occurrence): void;
}

interface RowProps extends RowOptions {
  day: string;
  occurrence: Occurrence;
  calendarName: string | undefined;
}

function AgendaRow({ day, occurrence, calendarName, getColor, onSelectOccurrence }: RowProps) {
  const [firstDay, lastDay] = [getFirstDay(occurrence), getLastDay(occurrence)];
  return (
    <UnstyledButton className="row-button occurrence-row" onClick={() => onSelectOccurrence(occurrence)}>
      <Text size="xs" c="dimmed" w={{ base: 84, sm: 140 }} flex="none" className="tabular-numbers">
        {formatDayTimes(occurrence, day === firstDay, day === lastDay)}
      </Text>
      <Box flex={1} miw={0}>
        <OccurrenceTitle occurrence={occurrence} color={getColor(occurrence.calendarId)} />
        {firstDay !== lastDay && (
          <Text size="xs" c="dimmed" pl={16}>
            {formatTimeSpan(occurrence)}
          </Text>
        )}
      </Box>
      <Text size="xs" c="dimmed" maw="25%" flex="none" ta="right" visibleFrom="sm">
        {calendarName}
      </Text>
    </UnstyledButton>
  );
}

interface Props extends RowOptions {
  from: string;
  to: string;
  occurrences: Occurrence[];
  includesEmptyDays: boolean;
}

/** Lists each occurrence under every day in [`from`, `to`) that it overlaps. */
export function Agenda({ from, to, occurrences, includesEmptyDays, ...rowOptions }: Props) {
  const [maxRowCount, setMaxRowCount] = useState(PAGE_SIZE);
  const calendarNames = useCalendarNames();
  const occurrencesByDay = useMemo(
    () => groupByOverlappingDay(occurrences, from, to),
    [occurrences, from, to],
  );
  if (occurrences.length === 0 && !includesEmptyDays) {
    return (
      <EmptyState Icon={CalendarSearch} title="Nothing is planned">
        Step to other days with the arrows above, or pick a date.
      </EmptyState>
    );
  }
  let rowCount = 0;
  const visibleDays: [day: string, occurrences: Occurrence[]][] = [];
  for (const [day, dayOccurrences] of occurrencesByDay) {
    const isVisible =
      dayOccurrences.length > 0 ? rowCount < maxRowCount : includesEmptyDays && rowCount <= maxRowCount;
    if (isVisible) visibleDays.push([day, dayOccurrences.slice(0, maxRowCount - rowCount)]);
    rowCount += dayOccurrences.length;
  }
  return (
    <Box py="sm">
      {visibleDays.map(([day, dayOccurrences]) => (
        <div key={day}>
          <Title order={3} fz="sm" className="agenda-day">
            {formatDay(day)}
          </Title>
          {dayOccurrences.length === 0 && (
            <Text size="xs" c="dimmed" px={16} py={8}>
              Nothing is planned
            </Text>
          )}
          {dayOccurrences.map((occurrence, index) => (
            <AgendaRow
              // `index` is the key because a feed may contain duplicate events, and the rows are stateless.
              key={index}
              day={day}
              occurrence={occurrence}
              calendarName={calendarNames[occurrence.calendarId]}
              {...rowOptions}
            />
          ))}
        </div>
      ))}
      {rowCount > maxRowCount && (
        <Center p="sm">
          <Button variant="default" onClick={() => setMaxRowCount(maxRowCount + PAGE_SIZE)}>
            Show more ({formatCount(rowCount - maxRowCount)} left)
          </Button>
        </Center>
      )}
    </Box>
  );
}
