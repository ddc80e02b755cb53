import { expect, it } from 'vitest';
import { getBackoffSeconds, getRetryDelaySeconds, MAX_ATTEMPTS } from '../src/backoff.ts';
import { getClaimLimits } from '../src/claim-limits.ts';

it('retries a message for about three days', () => {
  const delaysSeconds = Array.from({ length: MAX_ATTEMPTS - 1 }, (_, index) =>
    getRetryDelaySeconds(index + 1),
  );
  const totalDays = delaysSeconds.reduce((sum, delay) => sum + delay) / 86_400;
  expect(totalDays).toBeGreaterThan(2.5);
  expect(totalDays).toBeLessThan(3.5);
  expect(Math.max(...delaysSeconds)).toBeLessThanOrEqual(3600);
});

it('puts a webhook in backoff only for failures of the whole endpoint', () => {
  expect(getBackoffSeconds(5, 400)).toBeNull();
  expect(getBackoffSeconds(5000, null)).toBeLessThanOrEqual(60);
  expect(getBackoffSeconds(1, 429, 86_400)).toBe(3600);
});

it('reserves the last of the capacity for healthy webhooks', () => {
  expect([0, 0.1, 0.8, 1].map(getClaimLimits)).toEqual([
    { maxHealthTier: 2, requestsPerWebhook: 8 },
    { maxHealthTier: 1, requestsPerWebhook: 8 },
    { maxHealthTier: 0, requestsPerWebhook: 1 },
    { maxHealthTier: -1, requestsPerWebhook: 1 },
  ]);
});
