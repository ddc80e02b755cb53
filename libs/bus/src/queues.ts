import { hash } from 'node:crypto';
import type { JobDispatch, Lane } from '@calbus/protocol';
import type { Settings } from '@calbus/runtime';

export type Step = 'fetch' | 'parse' | 'outcome';

/**
 * Jobs of different tiers wait in different queues, so that one user's backlog is not ahead of other users' jobs.
 * A user has one `first` job per host and lane, and CALBUS_USER_CONCURRENCY jobs per lane that are not `bulk`.
 */
export const TIERS = ['first', 'normal', 'bulk'] as const;
export type Tier = (typeof TIERS)[number];

/** A FIFO queue: one subject of a work stream, with one consumer. Without `hostKey`, all hosts share it. */
export interface Queue {
  step: Step;
  lane: Lane;
  tier?: Tier | undefined;
  hostKey?: string | undefined;
}

/** One worker's view of a queue. */
export interface QueueStatus {
  subject: string;
  isPulling: boolean;
  /** Messages that the worker has received and not acknowledged. */
  heldCount: number;
  /** An estimate of the undelivered messages. */
  pendingCount: number;
}

export function formatQueueSubject({ step, lane, tier, hostKey }: Queue): string {
  return ['sync', step, lane, tier, hostKey].filter(Boolean).join('.');
}

export function parseQueueSubject(subject: string): Queue {
  const [, step, lane, tier, hostKey] = subject.split('.');
  return { step, lane, tier, hostKey } as Queue;
}

/** A dynamic queue has a consumer only on demand. */
export function isDynamicQueue(subject: string): boolean {
  const { step, tier } = parseQueueSubject(subject);
  return step === 'fetch' && tier !== undefined;
}

export const getConsumerName = (subject: string): string => subject.split('.').slice(1).join('-');

/** A host name is not a valid subject token. */
export const getHostKey = (host: string): string => hash('sha256', host).slice(0, 16);

/** How the concurrency settings are divided between a lane's queues. */
export interface QueueLimits {
  sharedFetchSlots: number;
  /** The total of the fetch queues whose consumers are created on demand. */
  dynamicFetchSlots: number;
  /** How many of a host's slots are in the shared fetch queues, in all lanes together. */
  sharedSlotsPerHost: 0 | 1;
  bulkParseSlots: number;
}

export function getQueueLimits(settings: Settings): QueueLimits {
  const sharedFetchSlots = Math.floor(settings.CALBUS_FETCH_CONCURRENCY / 2);
  return {
    sharedFetchSlots,
    dynamicFetchSlots: settings.CALBUS_FETCH_CONCURRENCY - sharedFetchSlots,
    sharedSlotsPerHost: sharedFetchSlots > 0 && settings.CALBUS_HOST_CONCURRENCY > 1 ? 1 : 0,
    bulkParseSlots: Math.floor(settings.CALBUS_PARSE_CONCURRENCY / 2),
  };
}

/** Returns the subject of the queue for a job's parse command or outcome. */
export function getParserQueueSubject(
  settings: Settings,
  step: 'parse' | 'outcome',
  lane: Lane,
  isBulk: JobDispatch['isBulk'],
): string {
  const hasBulkQueue = step === 'outcome' || getQueueLimits(settings).bulkParseSlots > 0;
  return formatQueueSubject({ step, lane, tier: isBulk && hasBulkQueue ? 'bulk' : undefined });
}
