import { AckPolicy, type Consumer, type ConsumerInfo } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import type { Bus } from './bus.ts';
import { isJetStreamError, throwBusUnavailable } from './errors.ts';
import { getConsumerName } from './queues.ts';
import { getStreamName } from './streams.ts';

/** JetStream redelivers a message after this long without an ack or an in-progress signal. */
const ACK_WAIT_MS = 10_000;

const ignoreMissingConsumer = (error: unknown): undefined =>
  isJetStreamError(error, 'ConsumerNotFound') ? undefined : throwBusUnavailable(error);

/** Creates the consumer of the queue `subject`, or sets the `max_ack_pending` of the existing one. */
export function ensureConsumer(bus: Bus, subject: string, maxAckPending: number): Promise<ConsumerInfo> {
  const { consumers } = bus.jetStreamManager;
  const [stream, name] = [getStreamName(subject), getConsumerName(subject)];
  return consumers
    .add(stream, {
      durable_name: name,
      filter_subject: subject,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ACK_WAIT_MS),
      max_ack_pending: maxAckPending,
    })
    .catch(() => consumers.update(stream, name, { max_ack_pending: maxAckPending }))
    .catch(throwBusUnavailable);
}

export function getConsumer(bus: Bus, subject: string): Promise<Consumer> {
  return bus.jetStream.consumers
    .get(getStreamName(subject), getConsumerName(subject))
    .catch(throwBusUnavailable);
}

/** Returns undefined if the queue has no consumer. */
export function getConsumerInfo(bus: Bus, subject: string): Promise<ConsumerInfo | undefined> {
  return bus.jetStreamManager.consumers
    .info(getStreamName(subject), getConsumerName(subject))
    .catch(ignoreMissingConsumer);
}

export function listConsumers(bus: Bus, stream: string): Promise<ConsumerInfo[]> {
  return Array.fromAsync(bus.jetStreamManager.consumers.list(stream)).catch(throwBusUnavailable);
}

/** The queue's messages remain in the stream. */
export async function deleteConsumer(bus: Bus, subject: string): Promise<void> {
  await bus.jetStreamManager.consumers
    .delete(getStreamName(subject), getConsumerName(subject))
    .catch(ignoreMissingConsumer);
}
