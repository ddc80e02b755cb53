import { ApiError } from '@calbus/protocol';

/** `message` must not contain the URL, which is secret. */
export function createInvalidUrlError(message: string): ApiError {
  return new ApiError(400, 'invalid_url', message);
}
