import type { LeftOut, Timesheet } from '@calbus/protocol';
import { Button } from '@mantine/core';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { formatDay } from '../format/times.ts';
import { createReviewLookup } from '../review/review-lookup.ts';
import { useReviewDecision } from '../review/use-review-decision.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { type Column, PagedTable } from '../ui/paged-table.tsx';
import { TwoLineCell } from '../ui/two-line-cell.tsx';

const REASON_LABELS: Record<LeftOut['reason'], string> = {
  declined: 'You declined it',
  cancelled: 'It was cancelled',
  excluded: 'You or a rule left it out',
  working_location: 'It only says where you work',
  duplicate: 'It counts from another calendar',
  all_day: 'All-day events count only if you give them hours, under Clients and rules',
  skipped: 'You chose not to bill it, under Review',
};

export function LeftOutTable({ timesheet: { leftOut, settledReview } }: { timesheet: Timesheet }) {
  const canWrite = useCanWrite();
  const includeMutation = useAction(
    ({ occurrence, adjustment }: LeftOut) =>
      api.adjustOccurrence({ occurrence, adjustment: { ...adjustment, excluded: false } }),
    {
      invalidatedTopics: ['timesheet'],
    },
  );
  const decisionMutation = useReviewDecision();
  const findSkippedItems = createReviewLookup(settledReview.filter(({ decision }) => decision === 'skip'));

  /** Returns undefined if `row` cannot be counted from this table. */
  function createCountHandler(row: LeftOut): (() => void) | undefined {
    if (!canWrite || row.reason === 'duplicate' || row.reason === 'all_day') return undefined;
    if (row.reason !== 'skipped') return () => includeMutation.mutate(row);
    const ids = findSkippedItems(row).map(({ id }) => id);
    return ids.length > 0 ? () => decisionMutation.mutate({ ids, decision: 'count' }) : undefined;
  }

  const columns: Column<LeftOut>[] = [
    { title: 'Day', renderCell: ({ date }) => formatDay(date) },
    {
      title: 'Event',
      kind: 'wide',
      renderCell: ({ title, reason }) => (
        <TwoLineCell note={REASON_LABELS[reason]}>{title || '(No title)'}</TwoLineCell>
      ),
    },
    {
      title: 'Actions',
      kind: 'actions',
      renderCell(row) {
        const countRow = createCountHandler(row);
        const isPending = includeMutation.isPending || decisionMutation.isPending;
        return (
          countRow && (
            <Button size="xs" variant="default" disabled={isPending} onClick={countRow}>
              Count it
            </Button>
          )
        );
      },
    },
  ];
  return <PagedTable label="Left out" rows={leftOut} columns={columns} getRowKey={(_, index) => index} />;
}
