import { z } from 'zod';
import { TimesheetRule } from './timesheet-settings.ts';

export const Suggestion = z
  .object({
    id: z.string().describe('The same while `client` and `rules` are'),
    client: z.string().describe('An existing client, or a proposed name'),
    isNewClient: z.boolean(),
    rules: z
      .array(TimesheetRule)
      .describe('Append them to the rules in the settings to accept. One without a `client` is an exception'),
    entryCount: z.int().describe('Unassigned entries that `rules` assign'),
    minutes: z.number(),
    sampleTitles: z.array(z.string()),
    sources: z.array(
      z.enum(['attendee_domain', 'title_word', 'ticket_prefix', 'category', 'calendar', 'earlier_decision']),
    ),
  })
  .meta({ id: 'Suggestion' });
export type Suggestion = z.infer<typeof Suggestion>;

export const SpannedDomain = z
  .object({
    domain: z.string(),
    client: z
      .string()
      .nullable()
      .describe('Null unless the domain is known to be that of an existing client'),
    entryCount: z.int(),
  })
  .meta({ id: 'SpannedDomain' });
export type SpannedDomain = z.infer<typeof SpannedDomain>;

export const RuleSpanWarning = z
  .object({
    ruleIndex: z.int(),
    message: z.string(),
    domains: z.array(SpannedDomain),
  })
  .meta({ id: 'RuleSpanWarning' });
export type RuleSpanWarning = z.infer<typeof RuleSpanWarning>;

export const Suggestions = z.object({
  items: z.array(Suggestion).describe('Largest first'),
  warnings: z
    .array(RuleSpanWarning)
    .describe("Title rules that assign a meeting with another client's domain"),
});
export type Suggestions = z.infer<typeof Suggestions>;
