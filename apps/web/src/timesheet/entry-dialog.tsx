import type { Timesheet, TimesheetEntry } from '@calbus/protocol';
import { Pencil } from 'lucide-react';
import { formatDay } from '../format/times.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { openDialog } from '../ui/dialog-form.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { AssignForm } from './assign-form.tsx';
import { ManualEntryForm } from './manual-entry-form.tsx';

export function openEntryDialog(timesheet: Timesheet, entry: TimesheetEntry): void {
  const { occurrence, manualEntryId } = entry;
  const isCarriedForward = ![...timesheet.review, ...timesheet.settledReview].some(
    (item) => item.manualEntryId === manualEntryId && item.decision !== 'count',
  );
  openDialog(
    entry.title || '(No title)',
    occurrence ? (
      <AssignForm timesheet={timesheet} entry={{ ...entry, occurrence }} />
    ) : (
      <ManualEntryForm period={timesheet} entry={entry} isCarriedForward={isCarriedForward} />
    ),
  );
}

export function EditEntryButton({ timesheet, entry }: { timesheet: Timesheet; entry: TimesheetEntry }) {
  if (!useCanWrite()) return null;
  return (
    <IconButton
      label={`Edit ${entry.title} on ${formatDay(entry.date)}`}
      onClick={() => openEntryDialog(timesheet, entry)}
    >
      <Pencil />
    </IconButton>
  );
}
