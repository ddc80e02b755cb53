import type * as protocol from '@calbus/protocol';

// Importing these values would add zod to the bundle. Their literal types keep the copies equal to the protocol's.

export const DEFAULT_HALF_DAY_MINUTES: typeof protocol.DEFAULT_HALF_DAY_MINUTES = 240;
export const DEFAULT_PAYMENT_DAYS: typeof protocol.DEFAULT_PAYMENT_DAYS = 30;
