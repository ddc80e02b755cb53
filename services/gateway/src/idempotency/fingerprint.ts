import { createHash, type Hash } from 'node:crypto';
import type { OperationName } from '@calbus/protocol';

function sortObjectKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)));
}

/** Hashes the validated `input`, so that the transport, the order of fields and explicit defaults do not matter. */
export function createRequestHash(name: OperationName, input: unknown, charset: string | undefined): Hash {
  return createHash('sha256').update(JSON.stringify([name, input, charset], sortObjectKeys));
}

/** Returns a version 8 UUID that is the same for every retry of a request. `requestHash` remains usable. */
export function deriveRequestId(requestHash: Hash, userId: string, key: string): string {
  const hex = requestHash.copy().update(`${userId} ${key}`).digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
