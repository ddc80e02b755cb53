import { z } from 'zod';

/** Why a feed's host responded with an error status, so that a client can word its own remedy. */
export const HttpStatusReason = z.enum([
  'credentials_required',
  'credentials_rejected',
  'credentials_withheld',
  'authentication_unsupported',
  'nonce_stale',
  'request_refused',
  'calendar_not_public',
  'feed_not_found',
  'rate_limited',
  'host_error',
]);
export type HttpStatusReason = z.infer<typeof HttpStatusReason>;
