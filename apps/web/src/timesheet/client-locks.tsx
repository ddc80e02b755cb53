import type { Period, Timesheet, TimesheetLock } from '@calbus/protocol';
import { Badge, Button, Group, Text } from '@mantine/core';
import { FileCheck2, Lock, LockOpen } from 'lucide-react';
import { Link } from 'wouter';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { formatPeriod } from '../format/times.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { openConfirmDialog } from '../ui/confirm-dialog.tsx';
import { openDialog } from '../ui/dialog-form.tsx';
import { CreateInvoiceButton } from './create-invoice-button.tsx';
import { LockForm } from './lock-form.tsx';
import { formatClientTotal } from './totals.ts';
import { findClientLocks, findUnbilledPeriods } from './unbilled-periods.ts';
import { useTimesheet } from './use-timesheet.ts';

interface Props {
  timesheet: Timesheet;
  client: string;
  /** Some of the client's time has no rate. */
  needsRate: boolean;
}

const WRAPPED_LABEL_STYLES = { label: { whiteSpace: 'normal', textAlign: 'left', lineHeight: 1.3 } } as const;

function LockButton({ timesheet, client, label }: Omit<Props, 'needsRate'> & { label: string }) {
  if (!useCanWrite()) return null;
  return (
    <Button
      size="xs"
      variant="default"
      leftSection={<LockOpen size={14} />}
      onClick={() => openDialog(`Lock ${client}`, <LockForm timesheet={timesheet} client={client} />)}
    >
      {label}
    </Button>
  );
}

/** Links to the invoice of `lock`, or else offers to unlock it. */
function LockStatus({ lock, period }: { lock: TimesheetLock; period: Period }) {
  const { id, client, from, to, note, invoiceId } = lock;
  const canWrite = useCanWrite();
  const unlockMutation = useAction(() => api.unlockPeriod({ lockId: id }), {
    invalidatedTopics: ['timesheet'],
  });
  const text = [
    invoiceId ? 'Invoiced' : 'Locked',
    (from > period.from || to < period.to) && formatPeriod(from, to),
    note,
  ]
    .filter(Boolean)
    .join(' · ');
  const commonProps = { color: 'green', h: 'auto', py: 6, maw: '100%', styles: WRAPPED_LABEL_STYLES };
  if (invoiceId) {
    return (
      <Button
        {...commonProps}
        component={Link}
        href={`/app/invoices?${new URLSearchParams({ invoice: invoiceId })}`}
        size="xs"
        variant="light"
        leftSection={<FileCheck2 size={14} />}
      >
        {text}
      </Button>
    );
  }
  if (!canWrite) {
    return (
      <Badge {...commonProps} miw={0} leftSection={<Lock size={14} />}>
        {text}
      </Badge>
    );
  }
  const confirmUnlock = () =>
    openConfirmDialog(
      `Unlock ${client}?`,
      `The figures for ${formatPeriod(from, to)} will follow your calendars, rules and rates again, and may then differ from your invoice.`,
      'Unlock',
      () => unlockMutation.mutate(),
    );
  return (
    <Button
      {...commonProps}
      size="xs"
      variant="light"
      leftSection={<Lock size={14} />}
      onClick={confirmUnlock}
    >
      {text}
    </Button>
  );
}

/** Queries `period` by itself, because its amount is rounded by itself when it is locked. */
function OpenPeriodRow({ period, client, needsRate }: { period: Period } & Omit<Props, 'timesheet'>) {
  const { data: timesheet, error } = useTimesheet(period, client);
  return (
    <Group w="100%" gap="xs" justify="space-between">
      <div>
        <Text size="xs" c="dimmed">
          Not locked: {formatPeriod(period.from, period.to)}
        </Text>
        <Text fw={600} className="tabular-numbers">
          {timesheet ? formatClientTotal(timesheet, client) : (error?.message ?? '…')}
        </Text>
      </div>
      <Group gap="xs">
        <CreateInvoiceButton client={client} period={period} isSecondary={needsRate} />
        {timesheet && <LockButton timesheet={timesheet} client={client} label="Lock the rest" />}
      </Group>
    </Group>
  );
}

/** Renders the locks of `client` in `timesheet`, and ways to invoice or lock each part that is not billed yet. */
export function ClientLocks({ timesheet, client, needsRate }: Props) {
  const locks = findClientLocks(timesheet.locks, client);
  if (locks.length === 0) {
    return (
      <>
        <CreateInvoiceButton client={client} period={timesheet} isSecondary={needsRate} />
        <LockButton timesheet={timesheet} client={client} label={needsRate ? 'Lock' : 'Lock as invoiced'} />
      </>
    );
  }
  return (
    <>
      {locks.map((lock) => (
        <LockStatus key={lock.id} lock={lock} period={timesheet} />
      ))}
      {findUnbilledPeriods(timesheet, client).map((period) => (
        <OpenPeriodRow
          key={`${period.from} ${period.to}`}
          period={period}
          client={client}
          needsRate={needsRate}
        />
      ))}
    </>
  );
}
