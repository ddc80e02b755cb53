import { ValidationIssue } from '@calbus/protocol';
import { z } from 'zod';
import { ERROR_CATALOG, type ErrorName } from './error-catalog.ts';
import type { Responses } from './operation-object.ts';
import type { JsonSchema } from './schema-registry.ts';

export const Problem = z
  .looseObject({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string().describe('Stable, unlike `detail`'),
    detail: z.string(),
    issues: z.array(ValidationIssue).optional().describe('The invalid fields of a 400 response'),
  })
  .meta({ id: 'Problem' });

/** Returns one response per status. Its schema enumerates the codes, and its description lists their causes. */
export function buildErrorResponses(errorNames: readonly ErrorName[]): Responses {
  const errors = Object.entries(ERROR_CATALOG)
    .filter(([name]) => errorNames.includes(name as ErrorName))
    .map(([name, [status, cause]]) => ({ status, code: name.replace(/:.*/, ''), cause }));
  const responses: Responses = {};
  for (const [status, statusErrors] of Map.groupBy(errors, ({ status }) => status)) {
    const schema: JsonSchema = {
      allOf: [
        { $ref: '#/components/schemas/Problem' },
        { type: 'object', properties: { code: { enum: statusErrors.map(({ code }) => code) } } },
      ],
    };
    responses[status] = {
      description: statusErrors.map(({ code, cause }) => `- \`${code}\`: ${cause}.`).join('\n'),
      content: { 'application/problem+json': { schema } },
    };
  }
  return responses;
}
