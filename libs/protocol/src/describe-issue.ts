import type { z } from 'zod';

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: 'an object',
  string: 'text',
};

const LENGTH_UNITS: Record<string, string> = { array: 'item', string: 'character' };

function describeBound(origin: string, comparison: string, bound: number | bigint): string {
  const unit = LENGTH_UNITS[origin];
  const limit = `${comparison} ${bound.toLocaleString('en')}`;
  return unit ? `must have ${limit} ${unit}${bound === 1 ? '' : 's'}` : `must be ${limit}`;
}

/** Words an issue as a phrase that can follow a field's label. Undefined selects Zod's own message. */
export function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined
        ? 'is required'
        : `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'too_small':
      if (issue.minimum === 1 && LENGTH_UNITS[issue.origin]) return 'must not be empty';
      return describeBound(issue.origin, issue.inclusive === false ? 'more than' : 'at least', issue.minimum);
    case 'too_big':
      return describeBound(issue.origin, issue.inclusive === false ? 'less than' : 'at most', issue.maximum);
    case 'invalid_value':
      return `must be one of: ${issue.values.map(String).join(', ')}`;
    case 'invalid_union':
      return issue.input === undefined ? 'is required' : 'is not valid';
    case 'invalid_format':
      return 'is not in the expected format';
    default:
      return undefined;
  }
}
