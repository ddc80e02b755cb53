import { z } from 'zod';
import { createInvalidRequestError } from './api-error.ts';
import { describeIssue } from './describe-issue.ts';

const MAX_REPORTED_ISSUES = 10;

export const ValidationIssue = z.object({
  path: z
    .array(z.union([z.string(), z.int()]))
    .describe('The keys and indexes that lead to the field. Empty if the issue concerns the whole request'),
  message: z.string(),
});
export type ValidationIssue = z.infer<typeof ValidationIssue>;

/** Returns `input` parsed by `schema`. Throws an `invalid_request` error that lists the first issues. */
export function validateInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parseResult = schema.safeParse(input, { error: describeIssue });
  if (parseResult.success) return parseResult.data;
  const issues = parseResult.error.issues
    .slice(0, MAX_REPORTED_ISSUES)
    .map(({ path, message }) => ({ path, message }) as ValidationIssue);
  const issueMessages = issues.map(({ path, message }) =>
    [path.join('.'), message].filter(Boolean).join(': '),
  );
  throw createInvalidRequestError(`${issueMessages.join('; ')}.`, { issues });
}
