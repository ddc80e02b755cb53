import { MIMEType } from 'node:util';

export type ResponseHeaders = Record<string, string | string[] | undefined>;

export function getFirstHeaderValue(value: ResponseHeaders[string]): string | undefined {
  return Array.isArray(value) ? value[0] : value;
}

/** Returns an ETag or Last-Modified value if it can be stored and sent back unchanged. */
export function getCacheValidator(value: ResponseHeaders[string]): string | undefined {
  const text = getFirstHeaderValue(value);
  return text && /^[ -~]{1,1000}$/.test(text) ? text : undefined;
}

export function getCharset(headers: ResponseHeaders): string | undefined {
  try {
    const label = new MIMEType(getFirstHeaderValue(headers['content-type']) ?? '').params.get('charset');
    return label ? new TextDecoder(label).encoding : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the response's freshness lifetime minus its age (RFC 9111, 4.2). */
export function getRemainingFreshnessSeconds(headers: ResponseHeaders): number | undefined {
  const cacheControl = String(headers['cache-control'] ?? '');
  if (/\bno-(?:cache|store)\b(?!=)/i.test(cacheControl)) return 0;
  const maxAge = /(?:^|[\s,])max-age="?(\d+)/i.exec(cacheControl)?.[1];
  const lifetimeSeconds =
    parseSeconds(maxAge) ?? getSecondsUntil(getFirstHeaderValue(headers.expires), headers);
  return lifetimeSeconds === undefined
    ? undefined
    : Math.max(0, lifetimeSeconds - (parseSeconds(getFirstHeaderValue(headers.age)) ?? 0));
}

export function getRetryAfterSeconds(headers: ResponseHeaders): number | undefined {
  const value = getFirstHeaderValue(headers['retry-after']);
  return parseSeconds(value) ?? getSecondsUntil(value, headers);
}

const MAX_SECONDS = 2 ** 31 - 1;

function parseSeconds(text: string | undefined): number | undefined {
  return text && /^\d+(\.\d+)?\s*$/.test(text) ? Math.min(Math.ceil(Number(text)), MAX_SECONDS) : undefined;
}

/** Measures from the response's Date header, to compensate for clock skew. */
function getSecondsUntil(date: string | undefined, headers: ResponseHeaders): number | undefined {
  if (!date) return undefined;
  const remainingMs = Date.parse(date) - (Date.parse(getFirstHeaderValue(headers.date) ?? '') || Date.now());
  if (Number.isNaN(remainingMs)) return undefined;
  return Math.min(Math.max(0, Math.ceil(remainingMs / 1000)), MAX_SECONDS);
}
