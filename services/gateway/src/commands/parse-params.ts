import { acceptsIdempotencyKey, IdempotencyKey, type Operation, validateInput } from '@calbus/protocol';
import { z } from 'zod';

const KeyParams = z.object({ idempotencyKey: IdempotencyKey.optional() });

/** Validates `params`, and separates the idempotency key of a write from its input. */
export function parseParams(
  operation: Operation,
  params: unknown,
): { input: object; idempotencyKey?: string } {
  if (!acceptsIdempotencyKey(operation) || !Object.hasOwn(params ?? {}, 'idempotencyKey'))
    return { input: validateInput(operation.input, params) };
  const { idempotencyKey, ...inputParams } = params as Record<string, unknown>;
  return {
    ...validateInput(KeyParams, { idempotencyKey }),
    input: validateInput(operation.input, inputParams),
  };
}
