import type { Timesheet, TimesheetCharge } from '@calbus/protocol';
import { Box } from '@mantine/core';
import { Pencil } from 'lucide-react';
import { formatHours, formatMoney } from '../../format/numbers.ts';
import { formatDay } from '../../format/times.ts';
import { useCanWrite } from '../../sign-in/session.ts';
import { openDialog } from '../../ui/dialog-form.tsx';
import { IconButton } from '../../ui/icon-button.tsx';
import { type Column, PagedTable } from '../../ui/paged-table.tsx';
import { TwoLineCell } from '../../ui/two-line-cell.tsx';
import { AssignmentLabel, formatAssignment, LockedIcon } from '../cells.tsx';
import { openRateDialog } from '../rate-dialog.tsx';
import type { TimesheetProps } from '../timesheet-props.ts';
import { ChargeForm } from './charge-form.tsx';
import { CHARGE_TYPE_LABELS, formatChargeTitle } from './charge-texts.ts';

function formatChargeNote({ type, chargeId, quantity, price, currency, includedMinutes }: TimesheetCharge) {
  return [
    chargeId === null ? 'From the client’s terms' : CHARGE_TYPE_LABELS[type],
    includedMinutes && `Includes ${formatHours(includedMinutes)} h`,
    Number(quantity) !== 1 && `${formatMoney(quantity, null)} × ${formatMoney(price, currency)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function ChargeAction({ timesheet, charge }: { timesheet: Timesheet; charge: TimesheetCharge }) {
  const canWrite = useCanWrite();
  if (charge.locked) return <LockedIcon />;
  if (!canWrite) return null;
  const title = formatChargeTitle(charge);
  const openEditDialog = () =>
    charge.chargeId === null
      ? openRateDialog(timesheet, charge.client)
      : openDialog(title, <ChargeForm period={timesheet} charge={charge} />);
  return (
    <IconButton label={`Edit ${title} on ${formatDay(charge.date)}`} onClick={openEditDialog}>
      <Pencil />
    </IconButton>
  );
}

export function ChargesTable({ timesheet, getColor }: TimesheetProps) {
  const columns: Column<TimesheetCharge>[] = [
    { title: 'Day', isHiddenOnMobile: true, renderCell: ({ date }) => formatDay(date) },
    {
      title: 'Charge',
      kind: 'wide',
      renderCell: (charge) => (
        <TwoLineCell
          note={
            <>
              <Box component="span" hiddenFrom="sm">
                {formatDay(charge.date)} · {formatAssignment(charge)} ·{' '}
              </Box>
              {formatChargeNote(charge)}
            </>
          }
        >
          {formatChargeTitle(charge)}
        </TwoLineCell>
      ),
    },
    {
      title: 'Client',
      isHiddenOnMobile: true,
      renderCell: (charge) => <AssignmentLabel assignment={charge} color={getColor(charge.client)} />,
    },
    { title: 'Amount', kind: 'number', renderCell: ({ amount, currency }) => formatMoney(amount, currency) },
    {
      title: 'Actions',
      kind: 'actions',
      renderCell: (charge) => <ChargeAction timesheet={timesheet} charge={charge} />,
    },
  ];
  return <PagedTable label="Charges" rows={timesheet.charges} columns={columns} getRowKey={({ id }) => id} />;
}
