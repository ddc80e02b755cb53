import type { LockDifference, Timesheet, TimesheetEntry, TimesheetTotal } from '@calbus/protocol';
import { Stack, Text } from '@mantine/core';
import { formatHours, formatMoney } from '../format/numbers.ts';
import { formatDay } from '../format/times.ts';
import { type Column, PagedTable } from '../ui/paged-table.tsx';
import { TwoLineCell } from '../ui/two-line-cell.tsx';
import { EditEntryButton } from './entry-dialog.tsx';
import { formatBilledTime } from './entry-terms.ts';
import {
  createDifferenceItemLookup,
  formatChangedFields,
  formatDifferenceOutcome,
  formatDifferenceType,
} from './lock-differences.ts';
import { formatSignedHours, formatSignedMoney } from './signed-numbers.ts';
import { sumValues } from './totals.ts';

const formatOptionalTime = (entry: TimesheetEntry | null): string =>
  entry ? formatBilledTime(entry) : `${formatHours(0)} h`;

function renderEntryTotals(entry: TimesheetEntry | null) {
  if (!entry) return '–';
  return (
    <TwoLineCell note={entry.amount && formatMoney(entry.amount, entry.currency)}>
      {formatBilledTime(entry)}
    </TwoLineCell>
  );
}

const QUANTITY_FIELDS = ['billedMinutes', 'billedDays', 'includedMinutes'] as const;

/** `amount` is not compared, because it also depends on the rounding of other entries. */
function hasEqualTotals({ before, after }: LockDifference): boolean {
  if (!before || !after) return false;
  const isSamePrice = Number(before.rate) === Number(after.rate) && before.currency === after.currency;
  return isSamePrice && QUANTITY_FIELDS.every((field) => before[field] === after[field]);
}

function NetDifference({ total, differences }: { total: TimesheetTotal; differences: LockDifference[] }) {
  const { client, currency, billedMinutes, amount } = total;
  const hasAmount = currency !== null || Number(amount) !== 0;
  const movedMinutes = sumValues(
    differences.map(({ before, movedTo }) =>
      movedTo?.client === client && before?.currency === currency ? before.billedMinutes : 0,
    ),
  );
  return (
    <Text className="tabular-numbers">
      <b>
        Net difference for {client}: {formatSignedHours(billedMinutes)}
        {hasAmount && ` · ${formatSignedMoney(amount, currency)}`}
      </b>
      {movedMinutes > 0 && `, including ${formatHours(movedMinutes)} h that moved to another period`}
    </Text>
  );
}

export function DifferencesTable({ timesheet }: { timesheet: Timesheet }) {
  const { differences, differenceTotals, timeZone } = timesheet;
  const findReviewItem = createDifferenceItemLookup(timesheet);

  function renderDescription(difference: LockDifference) {
    const { date, before, after } = difference;
    const details = [
      formatDifferenceType(difference),
      formatDay(date),
      (before ?? after)?.client,
      formatDifferenceOutcome(findReviewItem(difference)),
    ];
    return (
      <>
        <TwoLineCell note={details.join(' · ')}>{(after ?? before)?.title || '(No title)'}</TwoLineCell>
        {formatChangedFields(difference, timeZone).map((line) => (
          <Text key={line} size="xs">
            {line}
          </Text>
        ))}
        {!hasEqualTotals(difference) && (
          <Text size="xs" hiddenFrom="sm">
            Billed: {formatOptionalTime(before)} → {formatOptionalTime(after)}
          </Text>
        )}
      </>
    );
  }

  const columns: Column<LockDifference>[] = [
    { title: 'Entry', kind: 'wide', renderCell: renderDescription },
    {
      title: 'As locked',
      kind: 'number',
      isHiddenOnMobile: true,
      renderCell: ({ before }) => renderEntryTotals(before),
    },
    {
      title: 'Now',
      kind: 'number',
      isHiddenOnMobile: true,
      renderCell: (difference) =>
        hasEqualTotals(difference) ? 'The same' : renderEntryTotals(difference.after),
    },
    {
      title: 'Actions',
      kind: 'actions',
      renderCell: ({ after }) => after && <EditEntryButton timesheet={timesheet} entry={after} />,
    },
  ];
  return (
    <>
      <Stack gap={4} p="md" pb={0}>
        {differenceTotals.map((total) => (
          <NetDifference key={`${total.client} ${total.currency}`} total={total} differences={differences} />
        ))}
        <Text c="dimmed">
          The locked figures stand. A change in hours can be carried forward under Review. Time that moved to
          another period is not billed again, and a new rate or title changes nothing.
        </Text>
      </Stack>
      <PagedTable
        label="Changes since locking"
        rows={differences}
        columns={columns}
        getRowKey={(_, index) => index}
      />
    </>
  );
}
