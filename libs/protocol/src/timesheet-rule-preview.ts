import { z } from 'zod';
import { Period, TimesheetTotal } from './timesheet.ts';
import { SpannedDomain } from './timesheet-suggestions.ts';

const EntryTotal = TimesheetTotal.pick({ minutes: true, billedMinutes: true, amount: true })
  .extend({ entryCount: z.int() })
  .meta({ id: 'EntryTotal' });
export type EntryTotal = z.infer<typeof EntryTotal>;

const comparisonFields = {
  before: EntryTotal.describe('With the stored rules'),
  after: EntryTotal.describe('With the proposed rules'),
  difference: EntryTotal.describe('`after` minus `before`'),
};

const TotalChange = TimesheetTotal.pick({ client: true, currency: true })
  .extend({
    ...comparisonFields,
    removedEntryCount: z.int().describe('Entries that the client has before the change, and not after it'),
    months: z
      .array(z.object({ month: z.string().describe('Such as 2026-03'), ...comparisonFields }))
      .describe('The months whose total changes, oldest first'),
  })
  .meta({ id: 'TotalChange' });
export type TotalChange = z.infer<typeof TotalChange>;

const RuleMatches = z
  .object({
    entryCount: z.int().describe('Entries that meet the conditions of the rule'),
    overriddenEntryCount: z.int().describe('Those that a title tag or an adjustment assigns instead'),
    shadowedBy: z
      .array(z.object({ ruleIndex: z.int(), entryCount: z.int() }))
      .describe('The earlier rules that apply to some of them instead'),
    unreachableAfter: z
      .int()
      .nullable()
      .describe('The index of an earlier rule that matches whatever this rule can match'),
    spannedDomains: z
      .array(SpannedDomain)
      .optional()
      .describe(
        "The domains of the meetings that a title rule assigns, if they are several clients'. Otherwise empty",
      ),
  })
  .meta({ id: 'RuleMatches' });
export type RuleMatches = z.infer<typeof RuleMatches>;

export const RulePreview = z
  .object({
    ...Period.shape,
    etag: z.string().describe('The `etag` of the stored settings. Pass it as `ifMatch` to save the rules'),
    changedEntryCount: z
      .int()
      .describe('Entries that appear, disappear, or change their client, project or billable status'),
    lockDifferenceCount: z
      .int()
      .describe('Entries of locked periods that would differ. Locked totals do not change'),
    totals: z.array(TotalChange).describe('One per client and currency whose entries or total change'),
    matches: RuleMatches.nullable().describe('For the rule at `ruleIndex`, or null without one'),
  })
  .meta({ id: 'RulePreview' });
export type RulePreview = z.infer<typeof RulePreview>;
