import type { Timesheet } from '@calbus/protocol';
import { ClientForm } from '../billing/client-form.tsx';
import { openDialog } from '../ui/dialog-form.tsx';
import { getTagClientNames } from './tags.ts';

export function openRateDialog(timesheet: Timesheet, client: string): void {
  openDialog(
    `Rate for ${client}`,
    <ClientForm name={client} tagClientNames={getTagClientNames(timesheet)} />,
  );
}
