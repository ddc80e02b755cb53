import type { OperationInput, Period, Suggestions } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { listSuggestions } from '@calbus/suggestions';
import { adjustOccurrences } from '../timesheet/adjust-occurrence.ts';
import { loadTimesheetInputs } from '../timesheet/inputs.ts';
import { acceptSuggestion } from './accept-suggestion.ts';

export const assignmentTasks = {
  async listSuggestions(db: Database, userId: string, period: Period): Promise<Suggestions> {
    const { request, readOccurrences } = await loadTimesheetInputs(db, userId, period);
    return listSuggestions(request, readOccurrences);
  },

  acceptSuggestion,

  async adjustOccurrences(db: Database, userId: string, { items }: OperationInput<'adjustOccurrences'>) {
    await adjustOccurrences(db, userId, items);
    return null;
  },
};
