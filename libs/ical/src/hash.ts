import xxhash from 'xxhash-wasm';
import { type CalendarEvent, getContentKey } from './event.ts';

const { h64, h64Raw } = await xxhash();

/** Truncates to 53 bits, so that a hash is a safe integer and fits a Postgres bigint. */
const toNumber = (hash: bigint) => Number(hash >> 11n);

export const hashBytes = (bytes: Uint8Array): number => toNumber(h64Raw(bytes));
export const hashText = (text: string): number => toNumber(h64(text));

/** Hashes the change-relevant fields of `event`. Ignores UID, SEQUENCE and the order of list items. */
export const hashEventContent = (event: CalendarEvent): number => hashText(getContentKey(event));
