/** An expected API failure. `code` is stable, and `details` is merged into the problem response body. */
export class ApiError extends Error {
  readonly status: number;
  readonly code: string;
  readonly details: Record<string, unknown>;

  constructor(status: number, code: string, message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.name = 'ApiError';
    this.status = status;
    this.code = code;
    this.details = details;
  }
}

/** Also used for another user's resource, so that its existence is not disclosed. */
export function createNotFoundError(resourceType: string): ApiError {
  return new ApiError(
    404,
    `${resourceType}_not_found`,
    `There is no such ${resourceType.replaceAll('_', ' ')}.`,
  );
}

export function createInvalidRequestError(message: string, details?: Record<string, unknown>): ApiError {
  return new ApiError(400, 'invalid_request', message, details);
}

export function createResponseTooLargeError(): ApiError {
  const message = 'The response is too large to build. Request a shorter period or fewer items.';
  return new ApiError(422, 'too_large', message);
}

export function createUnavailableError(dependency: 'bus' | 'database'): ApiError {
  return new ApiError(503, 'unavailable', `The ${dependency} cannot be reached. Try again shortly.`, {
    retryAfter: 2,
  });
}

export function isUnavailableError(error: unknown): boolean {
  return error instanceof ApiError && error.code === 'unavailable';
}
