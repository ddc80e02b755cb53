import { STATUS_CODES } from 'node:http';
import type { HttpStatusReason } from '@calbus/protocol';
import { OutboundError, type OutboundErrorCode } from './outbound-error.ts';
import { isGooglePublicFeed } from './share-pages.ts';

const CONNECTION_CLOSED_MESSAGE = 'closed the connection before the response was complete';
const NO_TLS_MESSAGE = 'does not support TLS on that port; its URL may need http://';
const CA_CERTS_HINT =
  'To supply a missing certificate or a private certificate authority, set NODE_EXTRA_CA_CERTS';

const ERRORS_BY_SYSTEM_CODE: Record<string, [OutboundErrorCode, string]> = {
  ENOTFOUND: ['network', 'is not a known host name'],
  EAI_AGAIN: ['network', 'could not be resolved: the DNS server did not respond'],
  ECONNREFUSED: ['network', 'refused the connection'],
  ECONNRESET: ['network', CONNECTION_CLOSED_MESSAGE],
  EPIPE: ['network', CONNECTION_CLOSED_MESSAGE],
  UND_ERR_SOCKET: ['network', CONNECTION_CLOSED_MESSAGE],
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: ['network', CONNECTION_CLOSED_MESSAGE],
  Z_BUF_ERROR: ['network', 'sent truncated compressed data'],
  ZSTD_error_frameParameter_windowTooLarge: [
    'bad_encoding',
    'sent zstd data with a window above the limit of 8 MiB',
  ],
  ETIMEDOUT: ['timeout', 'did not respond before the timeout'],
  UND_ERR_CONNECT_TIMEOUT: ['timeout', 'did not accept a connection before the timeout'],
  UND_ERR_HEADERS_TIMEOUT: ['timeout', 'did not send response headers before the timeout'],
  UND_ERR_BODY_TIMEOUT: ['timeout', 'stopped sending the response body, and the request timed out'],
  UND_ERR_HEADERS_OVERFLOW: ['too_large', 'sent response headers that exceed the size limit'],
  UND_ERR_INVALID_ARG: [
    'invalid_request',
    'was not contacted: a request header contains an invalid character',
  ],
  ERR_SSL_WRONG_VERSION_NUMBER: ['tls', NO_TLS_MESSAGE],
  ERR_SSL_PACKET_LENGTH_TOO_LONG: ['tls', NO_TLS_MESSAGE],
  // OpenSSL cannot distinguish a missing intermediate certificate from an unknown root certificate.
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: [
    'tls',
    `sent its TLS certificate without the intermediate certificate that issued it. Browsers tolerate this, but the host must send the full chain. ${CA_CERTS_HINT}`,
  ],
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: [
    'tls',
    `sent a TLS certificate chain that leads to no trusted root: an intermediate certificate is missing, or the certificate authority is private. ${CA_CERTS_HINT}`,
  ],
  CERT_HAS_EXPIRED: ['tls', 'has an expired TLS certificate'],
  ERR_TLS_CERT_ALTNAME_INVALID: ['tls', 'has a TLS certificate for another host name'],
};

/** Returns true if `error` indicates that the port has no TLS listener, and false for a faulty one. */
export function isTlsUnavailableError(error: unknown): boolean {
  if (!(error instanceof OutboundError) || !error.systemCode) return false;
  return (
    error.systemCode === 'ECONNREFUSED' || ERRORS_BY_SYSTEM_CODE[error.systemCode]?.[1] === NO_TLS_MESSAGE
  );
}

/**
 * Converts a socket, undici or zlib error. Only its code is used, since its message can contain request
 * data.
 */
export function toOutboundError(error: unknown, host: string): OutboundError {
  if (error instanceof OutboundError) return error;
  // Among the errors of a hostname's addresses, ECONNREFUSED is more informative than an unreachable route.
  const connectionErrors: NodeJS.ErrnoException[] = error instanceof AggregateError ? error.errors : [];
  const { code, name } =
    connectionErrors.find((connectionError) => connectionError.code === 'ECONNREFUSED') ??
    (error as NodeJS.ErrnoException);
  const systemCode = String(code ?? name);
  const [errorCode, description] = ERRORS_BY_SYSTEM_CODE[systemCode] ?? classifyByCodePattern(systemCode);
  return new OutboundError(errorCode, `${host} ${description}.`, { systemCode });
}

function classifyByCodePattern(code: string): [OutboundErrorCode, string] {
  if (/CERT|^UNABLE_TO_|^UND_ERR_PRX_TLS/.test(code)) {
    return ['tls', `has an untrusted TLS certificate (${code})`];
  }
  if (/^Z_|^ERR__ERROR_|^ZSTD_error_|^ERR_TRAILING_JUNK_/.test(code))
    return ['bad_encoding', 'sent corrupt compressed data'];
  if (/^HPE_|^HTTPParser/.test(code)) return ['network', 'sent an incomplete or invalid HTTP response'];
  return ['network', `could not be reached (${code})`];
}

/**
 * Whether the failed request included the calendar's credentials. `withheld` follows a cross-origin
 * redirect. With `unsupported` and `stale`, the host rejected them for a reason other than the password.
 */
export type CredentialStatus = 'none' | 'sent' | 'withheld' | 'unsupported' | 'stale';

const REASONS_BY_CREDENTIAL_STATUS: Record<CredentialStatus, HttpStatusReason> = {
  none: 'credentials_required',
  sent: 'credentials_rejected',
  withheld: 'credentials_withheld',
  unsupported: 'authentication_unsupported',
  stale: 'nonce_stale',
};

/** For users of the API. The web app shows only the first sentence of a message, and adds its own remedy. */
const HINTS_BY_REASON: Partial<Record<HttpStatusReason, string>> = {
  credentials_required: "The feed requires a user name and password: set the calendar's `auth`.",
  credentials_rejected: "Check the user name and password in the calendar's `auth`.",
  credentials_withheld:
    "The calendar's `auth` is not sent after a redirect to another origin: set the calendar's `url` to the redirect target.",
  authentication_unsupported:
    'It requires an unsupported authentication method. calbus supports Basic, and Digest with MD5 or SHA-2 and qop=auth.',
  nonce_stale: 'It rejected each of its own Digest nonces as stale.',
  request_refused:
    "Some hosts serve only browsers: if the link opens in one, set the calendar's `userAgent` to that browser's.",
  calendar_not_public: 'The calendar is not public. Use "Secret address in iCal format" from its settings.',
  feed_not_found: 'The feed may have been unpublished, or its link reset.',
};

/** Statuses that hosts and firewalls return for a non-browser User-Agent. */
const USER_AGENT_REJECTION_STATUSES = new Set([400, 403, 406, 412, 417, 418]);

export function createHttpStatusError(
  status: number,
  url: URL,
  credentialStatus: CredentialStatus,
  retryAfterSeconds?: number,
): OutboundError {
  const statusLine = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  const reason = getStatusReason(status, url, credentialStatus);
  const hint = reason && HINTS_BY_REASON[reason];
  const message = `${url.host} responded with ${statusLine}.${hint ? ` ${hint}` : ''}`;
  return new OutboundError('http_status', message, { status, reason, retryAfterSeconds });
}

function getStatusReason(
  status: number,
  url: URL,
  credentialStatus: CredentialStatus,
): HttpStatusReason | undefined {
  if (status === 401) return REASONS_BY_CREDENTIAL_STATUS[credentialStatus];
  if (status === 404 && isGooglePublicFeed(url)) return 'calendar_not_public';
  if (status === 404 || status === 410) return 'feed_not_found';
  if (status === 429) return 'rate_limited';
  if (status === 408 || status >= 500) return 'host_error';
  return USER_AGENT_REJECTION_STATUSES.has(status) ? 'request_refused' : undefined;
}
