import { z } from 'zod';
import type { Operation } from './operations/operation.ts';

export const IdempotencyKey = z
  .string()
  .regex(/^[ -~]{1,255}$/, 'must be 1 to 255 printable ASCII characters');

/** Every write accepts a key: as the header `Idempotency-Key`, or on a socket as the parameter `idempotencyKey`. */
export function acceptsIdempotencyKey({ method, access }: Operation): boolean {
  return method !== 'GET' && access !== 'read';
}
