import type { Period, TimesheetEntry } from '@calbus/protocol';
import { useAction } from '../../api/use-action.ts';
import type { ActionResult } from '../undo/undo-history.ts';
import { applyBulkEdit } from './bulk-edit.ts';

export const useMarkPersonal = (period: Period, onSuccess: (result: ActionResult) => void) =>
  useAction((entries: TimesheetEntry[]) => applyBulkEdit(period, entries, { type: 'personal' }), {
    invalidatedTopics: ['timesheet'],
    onSuccess,
  });
