import type { HttpStatusReason } from '@calbus/protocol';

export type OutboundErrorCode =
  | 'http_status'
  | 'network'
  | 'timeout'
  | 'tls'
  | 'blocked_address'
  | 'too_many_redirects'
  | 'insecure_redirect'
  | 'invalid_redirect'
  | 'invalid_request'
  | 'bad_encoding'
  | 'too_large';

interface OutboundErrorDetails {
  status?: number;
  reason?: HttpStatusReason;
  retryAfterSeconds?: number;
  systemCode?: string;
}

/** A failed request. It contains no URL path, query or credentials, so it is safe to log and display. */
export class OutboundError extends Error {
  readonly code: OutboundErrorCode;
  /** True if a retry may succeed. */
  readonly transient: boolean;
  readonly status?: number;
  readonly reason?: HttpStatusReason;
  readonly retryAfterSeconds?: number;
  /** For example, ECONNREFUSED. The original error is not attached, since it can contain request data. */
  readonly systemCode?: string;

  constructor(code: OutboundErrorCode, message: string, details: OutboundErrorDetails = {}) {
    super(message);
    this.name = 'OutboundError';
    this.code = code;
    this.status = details.status;
    this.reason = details.reason;
    this.retryAfterSeconds = details.retryAfterSeconds;
    this.systemCode = details.systemCode;
    const { status = 0 } = details;
    this.transient =
      code === 'network' || code === 'timeout' || status >= 500 || status === 408 || status === 429;
  }
}
