import { createUnavailableError } from '@calbus/protocol';
import { JetStreamApiCodes, JetStreamApiError } from '@nats-io/jetstream';

const JETSTREAM_ERROR_CODES = {
  ...JetStreamApiCodes,
  SequenceNotFound: 10043,
  NoStorage: 10047,
  MessageDeleteFailed: 10057,
  NotClustered: 10074,
  StreamFull: 10077,
};

export function isJetStreamError(error: unknown, name: keyof typeof JETSTREAM_ERROR_CODES): boolean {
  return error instanceof JetStreamApiError && error.code === JETSTREAM_ERROR_CODES[name];
}

export function throwBusUnavailable(cause: unknown): never {
  throw Object.assign(createUnavailableError('bus'), { cause });
}

/** The attempt stopped for a reason unrelated to the feed. The job is requeued in Postgres. */
export class DeferralError extends Error {
  override name = 'DeferralError';
  readonly reason: 'draining' | 'bus_full' | 'lost' | 'interrupted' | 'paused';

  constructor(reason: DeferralError['reason']) {
    super(`deferred: ${reason}`);
    this.reason = reason;
  }
}

export function throwPublishError(error: unknown): never {
  if (isJetStreamError(error, 'StreamFull')) throw new DeferralError('bus_full');
  return throwBusUnavailable(error);
}
