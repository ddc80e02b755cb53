import { createInvalidRequestError } from '@calbus/protocol';
import type { z } from 'zod';

export function encodeCursor(value: unknown[]): string {
  return Buffer.from(JSON.stringify(value)).toString('base64url');
}

export function decodeCursor<Value>(cursor: string, schema: z.ZodType<Value>): Value {
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw createInvalidRequestError('`cursor` is invalid. Pass a cursor that this list returned.');
  }
}
