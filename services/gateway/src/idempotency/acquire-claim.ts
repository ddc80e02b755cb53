import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '@calbus/protocol';
import type { Context } from '../context.ts';
import { type Claim, deleteClaim, findStoredRequest, insertClaim, LEASE_SECONDS } from './key-storage.ts';
import type { RecoveryMode } from './recovery-mode.ts';

/** Longer than a lease, so that a retry outlasts the claim of a crashed gateway. */
const MAX_WAIT_MS = 2 * LEASE_SECONDS * 1000;
const MIN_POLL_DELAY_MS = 20;
const MAX_POLL_DELAY_MS = 500;

interface ClaimRequest {
  claim: Claim;
  fingerprint: string;
  recoveryMode: RecoveryMode;
  signal: AbortSignal;
}

export function createKeyInUseError(): ApiError {
  const message = 'An earlier request with this idempotency key is still running. Try again shortly.';
  return new ApiError(409, 'idempotency_key_in_use', message, { retryAfter: 1 });
}

/**
 * Returns undefined once `claim` is stored, or else the encrypted reply of an earlier call with the same key. Polls
 * while that call is running, so that no connection is held.
 */
export async function acquireClaim(
  { db, keyring, runtime }: Context,
  { claim, fingerprint, recoveryMode, signal }: ClaimRequest,
): Promise<string | undefined> {
  const deadline = Date.now() + MAX_WAIT_MS;
  for (let delayMs = MIN_POLL_DELAY_MS; ; delayMs = Math.min(2 * delayMs, MAX_POLL_DELAY_MS)) {
    signal.throwIfAborted();
    if (await insertClaim(db, claim, keyring.encrypt(fingerprint))) return undefined;
    const storedRequest = await findStoredRequest(db, claim);
    if (!storedRequest) continue;
    if (keyring.decrypt(storedRequest.sealed_fingerprint) !== fingerprint) {
      const message =
        'This idempotency key was used for a different request. Use a new key for each request.';
      throw new ApiError(422, 'idempotency_key_reused', message);
    }
    if (storedRequest.sealed_reply) return storedRequest.sealed_reply;
    if (storedRequest.is_lease_expired) {
      if (recoveryMode === 'unrepeatable') {
        const message =
          'An earlier request with this idempotency key was interrupted, and may have taken effect. Check whether it did before you repeat it with a new key.';
        throw new ApiError(409, 'outcome_unknown', message);
      }
      await deleteClaim(db, { ...claim, claimId: storedRequest.claim_id });
      continue;
    }
    if (Date.now() > deadline || runtime.shutdownSignal.aborted) throw createKeyInUseError();
    await sleep(delayMs);
  }
}
