/** With the delays below, these attempts span about three days. */
export const MAX_ATTEMPTS = 90;

const MAX_RETRY_DELAY_SECONDS = 3600;
const MAX_ENDPOINT_BACKOFF_SECONDS = 60;

/** Like a missing response, these indicate a failure of the endpoint and not of one message. */
const ENDPOINT_FAILURE_STATUSES = new Set([429, 502, 503, 504]);

function calculateExponentialDelay(failureCount: number, maxSeconds: number): number {
  return Math.min(2 ** (failureCount - 1), maxSeconds) * (0.8 + 0.2 * Math.random());
}

export function getRetryDelaySeconds(failureCount: number): number {
  return calculateExponentialDelay(failureCount, MAX_RETRY_DELAY_SECONDS);
}

/** The backoff of the whole endpoint. Null if `status` rejects only one message, which must not delay other calendars. */
export function getBackoffSeconds(
  failureCount: number,
  status: number | null,
  retryAfterSeconds = 0,
): number | null {
  if (status !== null && !ENDPOINT_FAILURE_STATUSES.has(status)) return null;
  return Math.max(
    calculateExponentialDelay(failureCount, MAX_ENDPOINT_BACKOFF_SECONDS),
    Math.min(retryAfterSeconds, MAX_RETRY_DELAY_SECONDS),
  );
}
