import { Button } from '@mantine/core';
import { ArrowRight } from 'lucide-react';
import { Link } from 'wouter';
import { Notice } from '../ui/notice.tsx';

const TIMESHEET_VISITED_STORAGE_KEY = 'calbus-found-timesheet';

export const markTimesheetVisited = (): void => localStorage.setItem(TIMESHEET_VISITED_STORAGE_KEY, 'yes');

export function TimesheetPrompt() {
  if (localStorage.getItem(TIMESHEET_VISITED_STORAGE_KEY)) return null;
  const timesheetLink = (
    <Button component={Link} href="/app/timesheet" size="xs" rightSection={<ArrowRight />}>
      Open the timesheet
    </Button>
  );
  return (
    <Notice action={timesheetLink}>
      <b>Your events are in.</b> Next, turn them into hours and money.
    </Notice>
  );
}
