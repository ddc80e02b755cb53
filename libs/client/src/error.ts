/** An error response from the gateway, or a failure to connect to it. */
export class CalbusError extends Error {
  /** The HTTP status, or 0 if no response was received. */
  readonly status: number;
  /** Stable, unlike the message: `calendar_exists`, `queue_full`, `unreachable` and so on. */
  readonly code: string;
  /** The other members of the problem details object, such as `calendarId` and `retryAfter`. */
  readonly details: Record<string, unknown>;

  constructor(
    status: number,
    code: string,
    message: string,
    details: Record<string, unknown> = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.name = 'CalbusError';
    this.status = status;
    this.code = code;
    this.details = details;
  }
}

export function createInvalidParamError(name: string, reason: string): CalbusError {
  return new CalbusError(400, 'invalid_request', `${name}: ${reason}.`);
}
