import { z } from 'zod';
import { LocalDate, Name } from '../billing-values.ts';
import { ExportFormat, Period, Timesheet, TimesheetLock } from '../timesheet.ts';
import { AdjustedOccurrence, ManualEntry, NewManualEntry } from '../timesheet-edits.ts';
import { ReviewDecision } from '../timesheet-review.ts';
import { RulePreview } from '../timesheet-rule-preview.ts';
import { TimesheetRules, TimesheetSettings } from '../timesheet-settings.ts';
import { createPageSchema, createPaginationFields, Id } from '../values.ts';
import type { Operations } from './operation.ts';

const ReviewIdParams = z.strictObject({ id: Id });
const EntryIdParams = z.strictObject({ entryId: Id });
const EntryReply = z.object({ entry: ManualEntry });
const SettingsReply = TimesheetSettings.extend({
  etag: z.string().describe('The value of the `ETag` header. Each write changes it'),
});

export const timesheetOperations = {
  getTimesheet: {
    summary: 'Calculate the hours and amounts of your calendars for a period',
    method: 'GET',
    path: '/v1/timesheet',
    access: 'read',
    input: Period.extend({
      client: Name.optional().describe("Include only this client's data"),
      format: z
        .enum(['json', ...ExportFormat.options])
        .default('json')
        .describe('Every format except `json` is returned as a file download'),
    }),
    output: Timesheet,
  },
  getTimesheetSettings: {
    summary: "Get the timesheet's time zone, rules, clients and rates",
    method: 'GET',
    path: '/v1/timesheet/settings',
    access: 'read',
    input: z.strictObject({}),
    output: SettingsReply,
  },
  setTimesheetSettings: {
    summary: "Replace the timesheet's time zone, rules, clients and rates",
    method: 'PUT',
    path: '/v1/timesheet/settings',
    access: 'write',
    input: TimesheetSettings.extend({
      ifMatch: z
        .string()
        .max(1000)
        .optional()
        .describe('Fail with 412 unless this is the current `etag`. The `If-Match` header sets it too'),
    }),
    output: SettingsReply,
  },
  previewTimesheetRules: {
    summary: "Calculate how other rules would change each client's total, without saving them",
    method: 'POST',
    path: '/v1/timesheet/rules/preview',
    access: 'read',
    input: z.strictObject({
      rules: TimesheetRules.describe('All rules, as they would be saved'),
      ruleIndex: z.int().min(0).optional().describe('The index in `rules` of the rule to count matches for'),
      adjusted: AdjustedOccurrence.optional().describe('An adjustment that would be saved with the rules'),
      from: LocalDate.optional().describe('First day. Defaults to ten years before `to`'),
      to: LocalDate.optional().describe('Day after the last day. Defaults to the first day of next month'),
    }),
    output: RulePreview,
  },
  adjustOccurrence: {
    summary:
      'Exclude, reassign or adjust one occurrence. Replaces its adjustment; an empty adjustment removes it',
    method: 'PUT',
    path: '/v1/timesheet/adjustments',
    access: 'write',
    input: AdjustedOccurrence,
    output: AdjustedOccurrence,
  },
  listAdjustments: {
    summary: 'List adjustments, most recently changed first',
    method: 'GET',
    path: '/v1/timesheet/adjustments',
    access: 'read',
    input: z.strictObject(createPaginationFields(1000)),
    output: createPageSchema(AdjustedOccurrence),
  },
  decideReviewItem: {
    summary: 'Settle a review item, or change its decision',
    method: 'PUT',
    path: '/v1/timesheet/review/:id',
    access: 'write',
    input: ReviewIdParams.extend({ decision: ReviewDecision }),
    output: z.object({ id: z.string(), decision: ReviewDecision }),
  },
  reopenReviewItem: {
    summary: "Undo a review item's decision",
    method: 'DELETE',
    path: '/v1/timesheet/review/:id',
    status: 204,
    access: 'write',
    input: ReviewIdParams,
    output: z.null(),
  },
  decideReviewItems: {
    summary: 'Settle or reopen many review items at once',
    method: 'PUT',
    path: '/v1/timesheet/review',
    status: 204,
    access: 'write',
    input: z.strictObject({
      ids: z.array(Id).min(1).max(5000),
      decision: ReviewDecision.nullable().describe('Null undoes the decisions'),
    }),
    output: z.null(),
  },
  addManualEntry: {
    summary: 'Add a manual entry for time that is not in a calendar',
    method: 'POST',
    path: '/v1/timesheet/entries',
    status: 201,
    access: 'write',
    input: NewManualEntry,
    output: EntryReply,
  },
  replaceManualEntry: {
    summary: 'Replace a manual entry',
    method: 'PUT',
    path: '/v1/timesheet/entries/:entryId',
    access: 'write',
    input: NewManualEntry.extend(EntryIdParams.shape),
    output: EntryReply,
  },
  deleteManualEntry: {
    summary: 'Delete a manual entry',
    method: 'DELETE',
    path: '/v1/timesheet/entries/:entryId',
    status: 204,
    access: 'write',
    input: EntryIdParams,
    output: z.null(),
  },
  lockPeriod: {
    summary: "Lock a client's entries and totals for a period",
    method: 'POST',
    path: '/v1/timesheet/locks',
    status: 201,
    access: 'write',
    input: Period.extend({
      client: Name,
      note: Name.optional().describe('For example, an invoice number'),
      acknowledge: z.boolean().optional().describe('Lock although blocking review items are open'),
    }),
    output: z.object({ lock: TimesheetLock }),
  },
  listLocks: {
    summary: 'List locked periods, most recently locked first',
    method: 'GET',
    path: '/v1/timesheet/locks',
    access: 'read',
    input: z.strictObject(createPaginationFields(1000)),
    output: createPageSchema(TimesheetLock),
  },
  unlockPeriod: {
    summary: 'Unlock a period, so that it is recalculated from the calendars, rules and rates',
    method: 'DELETE',
    path: '/v1/timesheet/locks/:lockId',
    status: 204,
    access: 'write',
    input: z.strictObject({ lockId: Id }),
    output: z.null(),
  },
} as const satisfies Operations;

export type TimesheetOperationName = keyof typeof timesheetOperations;
