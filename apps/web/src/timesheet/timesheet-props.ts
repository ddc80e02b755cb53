import type { Timesheet } from '@calbus/client';

export interface TimesheetProps {
  timesheet: Timesheet;
  getColor(client: string | null): string;
}
