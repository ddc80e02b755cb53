import type { Timesheet, TimesheetConflict } from '@calbus/protocol';
import { Text } from '@mantine/core';
import { formatHours } from '../format/numbers.ts';
import { formatDay, formatTimeRange } from '../format/times.ts';
import { type Column, PagedTable } from '../ui/paged-table.tsx';
import { TwoLineCell } from '../ui/two-line-cell.tsx';

const formatParticipant = (participant: TimesheetConflict['winner']): string =>
  participant ? `${participant.client}: ${participant.title}` : 'another client';

export function ConflictsTable({ timesheet }: { timesheet: Timesheet }) {
  const columns: Column<TimesheetConflict>[] = [
    {
      title: 'When',
      renderCell: ({ date, start, end }) => (
        <TwoLineCell note={start && end && formatTimeRange(start, end, timesheet.timeZone)}>
          {formatDay(date)}
        </TwoLineCell>
      ),
    },
    {
      title: 'Counted for',
      kind: 'wide',
      renderCell: ({ winner, loser }) => (
        <TwoLineCell note={`Not for ${formatParticipant(loser)}`}>{formatParticipant(winner)}</TwoLineCell>
      ),
    },
    { title: 'Hours', kind: 'number', renderCell: ({ minutes }) => formatHours(minutes) },
  ];
  return (
    <>
      <Text c="dimmed" p="md" pb={0}>
        No minute is billed twice. Where two clients overlap, the event that began last takes the time. To
        change that, edit one of the entries.
      </Text>
      <PagedTable
        label="Conflicts"
        rows={timesheet.conflicts}
        columns={columns}
        getRowKey={(_, index) => index}
      />
    </>
  );
}
