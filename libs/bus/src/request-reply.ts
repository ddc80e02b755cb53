import type { MetricData } from '@opentelemetry/sdk-metrics';
import type { Bus } from './bus.ts';
import type { QueueStatus } from './queues.ts';

const REPLY_TIMEOUT_MS = 2000;

/** A request-reply subject. Every subscribed process replies. */
interface RequestSubject<Reply> {
  subject: string;
  /** Phantom property that carries the `Reply` type. Never set. */
  replyType?: Reply;
}

export interface ProcessMetrics {
  service: string;
  instance: string;
  metrics: MetricData[];
}

export const requestSubjects = {
  metrics: { subject: 'ask.metrics' } as RequestSubject<ProcessMetrics>,
  queueStatuses: { subject: 'ask.queues' } as RequestSubject<{ instance: string; statuses: QueueStatus[] }>,
  /** The IDs of the keys that stored values are encrypted with. */
  activeKeyIds: { subject: 'ask.keys' } as RequestSubject<string[]>,
};

export function handleRequest<Reply>(
  bus: Bus,
  { subject }: RequestSubject<Reply>,
  createReply: () => Promise<Reply>,
): void {
  bus.nats.subscribe(subject, {
    callback(subscriptionError, message) {
      (subscriptionError ? Promise.reject(subscriptionError) : createReply())
        .then((reply) => message.respond(JSON.stringify(reply)))
        .catch((error: unknown) => bus.runtime.logError(`reply to ${subject}`, error));
    },
  });
}

/**
 * Returns the replies received until `isComplete` returns true or `REPLY_TIMEOUT_MS` elapses. Returns an
 * empty array if no process replies.
 */
export async function sendRequest<Reply>(
  bus: Bus,
  { subject }: RequestSubject<Reply>,
  isComplete: (replies: Reply[]) => boolean,
): Promise<Reply[]> {
  const replies: Reply[] = [];
  if (!bus.isConnected) return replies;
  try {
    for await (const reply of await bus.nats.requestMany(subject, '', {
      strategy: 'timer',
      maxWait: REPLY_TIMEOUT_MS,
    })) {
      replies.push(reply.json());
      if (isComplete(replies)) break;
    }
  } catch (error) {
    bus.runtime.log.debug({ subject, err: error }, 'request failed or had no responders');
  }
  return replies;
}
