import type { Timesheet, TimesheetEntry } from '@calbus/protocol';
import { Box, Button } from '@mantine/core';
import { Undo2 } from 'lucide-react';
import { formatHours, formatMoney } from '../format/numbers.ts';
import { formatDate, formatDay, formatTimeRange } from '../format/times.ts';
import { useReviewDecision } from '../review/use-review-decision.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { IconButton } from '../ui/icon-button.tsx';
import type { Column } from '../ui/paged-table.tsx';
import { TwoLineCell } from '../ui/two-line-cell.tsx';
import { AssignmentLabel, formatAssignment, LockedIcon } from './cells.tsx';
import { EditEntryButton, openEntryDialog } from './entry-dialog.tsx';
import { formatDayCount, formatTermsNote } from './entry-terms.ts';
import { createDifferenceItemLookup, formatDifferenceOutcome } from './lock-differences.ts';
import type { TimesheetProps } from './timesheet-props.ts';

const FLAG_LABELS: Partial<Record<TimesheetEntry['flags'][number], string>> = {
  all_day: 'All day',
  manual: 'Added by hand',
  adjusted: 'Adjusted',
  archived: 'Kept from an older feed',
  private: 'Private: its title is not in downloads',
};

function formatEntryNote(
  { start, end, flags, client, billable, overlapMinutes, correction }: TimesheetEntry,
  timeZone: string,
): string {
  const overlapText = flags.includes('already_billed')
    ? 'already billed in a locked period'
    : 'went to another entry';
  return [
    correction && `Correction for ${formatDate(correction.date)}`,
    start && end && formatTimeRange(start, end, timeZone),
    ...flags.map((flag) => FLAG_LABELS[flag]),
    client !== null && !billable && 'Not billable',
    overlapMinutes > 0 && `${formatHours(overlapMinutes)} h ${overlapText}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function EntryAction({ timesheet, entry }: { timesheet: Timesheet; entry: TimesheetEntry }) {
  const { title, flags, correction } = entry;
  if (flags.includes('locked')) return <LockedIcon />;
  if (correction)
    return correction.reviewId && <UndoCorrectionButton title={title} reviewId={correction.reviewId} />;
  return <EditEntryButton timesheet={timesheet} entry={entry} />;
}

function UndoCorrectionButton({ title, reviewId }: { title: string; reviewId: string }) {
  const decisionMutation = useReviewDecision();
  if (!useCanWrite()) return null;
  return (
    <IconButton
      label={`Undo the correction for ${title}`}
      loading={decisionMutation.isPending}
      onClick={() => decisionMutation.mutate({ ids: [reviewId], decision: null })}
    >
      <Undo2 />
    </IconButton>
  );
}

export function useEntryColumns({ timesheet, getColor }: TimesheetProps): Column<TimesheetEntry>[] {
  const canWrite = useCanWrite();
  const findReviewItem = createDifferenceItemLookup(timesheet);
  const differencesByEntry = new Map(
    timesheet.differences.map((difference) => [difference.after, difference]),
  );

  function formatLockNote(entry: TimesheetEntry): string | undefined {
    const difference = differencesByEntry.get(entry);
    if (!difference) return undefined;
    return `Added after locking, so not in the locked total · ${formatDifferenceOutcome(findReviewItem(difference))}`;
  }

  return [
    { title: 'Day', isHiddenOnMobile: true, renderCell: ({ date }) => formatDay(date) },
    {
      title: 'Entry',
      kind: 'wide',
      renderCell: (entry) => (
        <TwoLineCell
          note={
            <>
              <Box component="span" hiddenFrom="sm">
                {formatDay(entry.date)} · {formatAssignment(entry)} ·{' '}
              </Box>
              {[formatEntryNote(entry, timesheet.timeZone), formatLockNote(entry) ?? formatTermsNote(entry)]
                .filter(Boolean)
                .join(' · ')}
            </>
          }
        >
          {entry.title || '(No title)'}
        </TwoLineCell>
      ),
    },
    {
      title: 'Client',
      isHiddenOnMobile: true,
      renderCell: (entry) =>
        entry.client === null && canWrite ? (
          <Button
            size="compact-xs"
            h={24}
            px={8}
            variant="light"
            onClick={() => openEntryDialog(timesheet, entry)}
          >
            Assign
          </Button>
        ) : (
          <AssignmentLabel assignment={entry} color={getColor(entry.client)} />
        ),
    },
    { title: 'Hours', kind: 'number', renderCell: ({ minutes }) => formatHours(minutes) },
    {
      title: 'Billed',
      kind: 'number',
      isHiddenOnMobile: true,
      renderCell(entry) {
        if (!entry.client || differencesByEntry.has(entry)) return '–';
        return entry.billedDays === undefined
          ? formatHours(entry.billedMinutes)
          : formatDayCount(entry.billedDays);
      },
    },
    {
      title: 'Amount',
      kind: 'number',
      isHiddenOnMobile: true,
      renderCell: (entry) =>
        entry.amount && !differencesByEntry.has(entry) ? formatMoney(entry.amount, entry.currency) : '–',
    },
    {
      title: 'Actions',
      kind: 'actions',
      renderCell: (entry) => <EntryAction timesheet={timesheet} entry={entry} />,
    },
  ];
}
