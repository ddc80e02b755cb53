import type { Timesheet, TimesheetTotal } from '@calbus/protocol';
import { Button, Group } from '@mantine/core';
import { Banknote, FileDown } from 'lucide-react';
import { formatHours, formatMoney } from '../format/numbers.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { RetainerChart } from './charges/retainer-chart.tsx';
import { ClientLocks } from './client-locks.tsx';
import { IgnoreTagButton } from './ignore-tag-button.tsx';
import { openRateDialog } from './rate-dialog.tsx';
import { TotalBreakdown } from './total-breakdown.tsx';
import { TotalCard } from './total-card.tsx';
import { formatBilledQuantity } from './totals.ts';
import { useDownload } from './use-download.ts';

interface Props {
  timesheet: Timesheet;
  total: TimesheetTotal & { client: string };
  color: string;
  /** The client comes from a title tag, and is not in the settings. */
  isUnlistedTag: boolean;
}

export function ClientCard({ timesheet, total, color, isUnlistedTag }: Props) {
  const { client, amount, currency, billedMinutes, unratedMinutes } = total;
  const canWrite = useCanWrite();
  const downloadMutation = useDownload(timesheet, client);
  const editRate = () => openRateDialog(timesheet, client);
  const isUnrated = unratedMinutes !== 0 && unratedMinutes === billedMinutes && Number(amount) === 0;
  const isInTotal = (row: Pick<TimesheetTotal, 'client' | 'currency'>): boolean =>
    row.client === client && row.currency === currency;
  const [entries, charges] = [timesheet.entries.filter(isInTotal), timesheet.charges.filter(isInTotal)];
  const usages = timesheet.retainers.filter((usage) => usage.client === client);
  return (
    <TotalCard
      name={client}
      color={color}
      value={isUnrated ? `${formatHours(billedMinutes)} h` : formatMoney(amount, currency)}
      note={isUnrated ? 'no rate yet' : formatBilledQuantity(entries)}
      actions={
        <Group gap={0} wrap="nowrap">
          {canWrite && (
            <IconButton label={`Rate and rounding for ${client}`} onClick={editRate}>
              <Banknote />
            </IconButton>
          )}
          <IconButton
            label={`Download a PDF for ${client}`}
            loading={downloadMutation.isPending}
            onClick={() => downloadMutation.mutate('pdf')}
          >
            <FileDown />
          </IconButton>
        </Group>
      }
    >
      <TotalBreakdown total={total} entries={entries} charges={charges} hasAmounts={!isUnrated} />
      {usages.length > 0 && <RetainerChart usages={usages} color={color} timeZone={timesheet.timeZone} />}
      <Group mt="auto" pt={6} gap="xs">
        {canWrite && unratedMinutes > 0 && (
          <Button size="xs" onClick={editRate}>
            {isUnrated ? 'Set a rate' : `Set a rate for ${formatHours(unratedMinutes)} h`}
          </Button>
        )}
        <ClientLocks timesheet={timesheet} client={client} needsRate={unratedMinutes > 0} />
        {canWrite && isUnlistedTag && <IgnoreTagButton tag={client} />}
      </Group>
    </TotalCard>
  );
}
