import type { Timesheet, TimesheetEntry } from '@calbus/protocol';
import { Button, Group, Text } from '@mantine/core';
import { formatHours, formatPlural } from '../format/numbers.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { NEUTRAL_COLOR } from '../ui/palette.ts';
import { focusUnassignedEntries } from './detail-tabs.tsx';
import { isEditable } from './entries.ts';
import { openEntryDialog } from './entry-dialog.tsx';
import { useMarkPersonal } from './selection/use-mark-personal.ts';
import { TotalCard } from './total-card.tsx';
import { sumMinutesByDay, sumValues, UNASSIGNED_LABEL } from './totals.ts';
import { useResultHandler } from './undo/undo-history.ts';

const MAX_TITLE_COUNT = 3;

/** Lists the titles with the most unassigned minutes, so that a few rules cover most of a period. */
export function UnassignedCard({ timesheet, entries }: { timesheet: Timesheet; entries: TimesheetEntry[] }) {
  const canWrite = useCanWrite();
  const personalMutation = useMarkPersonal(timesheet, useResultHandler());
  const eventEntries = entries.filter((entry) => entry.occurrence && isEditable(entry));
  const topTitles = [...sumMinutesByDay(entries, ({ title }) => title)]
    .map(([title, minutesByDate]) => ({ title, minutes: sumValues(minutesByDate.values()) }))
    .sort((left, right) => right.minutes - left.minutes)
    .slice(0, MAX_TITLE_COUNT);
  const openAssignDialog = (title: string) =>
    openEntryDialog(timesheet, entries.find((entry) => entry.title === title) as TimesheetEntry);
  return (
    <TotalCard
      name={UNASSIGNED_LABEL}
      color={NEUTRAL_COLOR}
      value={`${formatHours(sumValues(entries.map(({ minutes }) => minutes)))} h`}
      note={`${formatPlural(entries.length, 'entry', 'entries')}, not billed`}
    >
      {topTitles.map(({ title, minutes }) => (
        <Group key={title} wrap="nowrap" gap="xs">
          <Text size="xs" truncate flex={1}>
            {title || '(No title)'}
          </Text>
          <Text size="xs" c="dimmed" className="number-cell tabular-numbers">
            {formatHours(minutes)} h
          </Text>
          {canWrite && (
            <Button
              size="compact-xs"
              h={24}
              px={8}
              variant="light"
              aria-label={`Assign ${title}`}
              onClick={() => openAssignDialog(title)}
            >
              Assign
            </Button>
          )}
        </Group>
      ))}
      {canWrite && (
        <Group mt="auto" pt={6} gap="xs">
          <Button size="xs" variant="default" onClick={focusUnassignedEntries}>
            Select entries
          </Button>
          {eventEntries.length > 0 && (
            <Button
              size="xs"
              variant="default"
              loading={personalMutation.isPending}
              onClick={() => personalMutation.mutate(eventEntries)}
            >
              Mark the rest as personal
            </Button>
          )}
        </Group>
      )}
    </TotalCard>
  );
}
