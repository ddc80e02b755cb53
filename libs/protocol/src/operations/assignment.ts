import { z } from 'zod';
import { Name } from '../billing-values.ts';
import { Period } from '../timesheet.ts';
import { AdjustedOccurrence } from '../timesheet-edits.ts';
import { Suggestion, Suggestions } from '../timesheet-suggestions.ts';
import { Id } from '../values.ts';
import type { Operations } from './operation.ts';

export const MAX_BATCH_ADJUSTMENTS = 1000;

export const assignmentOperations = {
  listSuggestions: {
    summary: "Suggest clients and rules for a period's unassigned time",
    method: 'GET',
    path: '/v1/timesheet/suggestions',
    access: 'read',
    input: Period,
    output: Suggestions,
  },
  acceptSuggestion: {
    summary: "Append a suggestion's rules to the settings, and list its client",
    method: 'POST',
    path: '/v1/timesheet/suggestions/:id/accept',
    access: 'write',
    input: Period.extend({ id: Id, client: Name.optional().describe('Replaces the suggested client') }),
    output: z.object({
      suggestion: Suggestion,
      addedClients: z
        .array(z.string())
        .describe('The clients that it listed. The first listing includes those that title tags name'),
    }),
  },
  adjustOccurrences: {
    summary: 'Replace the adjustments of many occurrences in one transaction',
    method: 'PUT',
    path: '/v1/timesheet/adjustments/batch',
    status: 204,
    access: 'write',
    input: z.strictObject({ items: z.array(AdjustedOccurrence).min(1).max(MAX_BATCH_ADJUSTMENTS) }),
    output: z.null(),
  },
} as const satisfies Operations;

export type AssignmentOperationName = keyof typeof assignmentOperations;
