import type { Timesheet } from '@calbus/protocol';
import { Button } from '@mantine/core';
import { isSameClientName } from '../../billing/clients.ts';
import { CreateInvoiceButton } from '../create-invoice-button.tsx';
import { openRateDialog } from '../rate-dialog.tsx';
import { findUnbilledPeriods } from '../unbilled-periods.ts';

/** Offers to set the rate of `client` while it lacks one, and then to create its invoice. */
export function NextStepButton({ timesheet, client }: { timesheet: Timesheet; client: string }) {
  const totals = timesheet.totals.filter((total) => isSameClientName(total.client ?? '', client));
  const name = totals[0]?.client;
  if (!name) return null;
  if (totals.some(({ unratedMinutes }) => unratedMinutes > 0)) {
    return (
      <Button size="xs" onClick={() => openRateDialog(timesheet, name)}>
        Set a rate
      </Button>
    );
  }
  const [period] = findUnbilledPeriods(timesheet, name);
  return period && <CreateInvoiceButton client={name} period={period} />;
}
