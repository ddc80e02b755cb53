import type { JobDispatch } from '@calbus/protocol';
import type { StoredMsg, StreamInfo } from '@nats-io/jetstream';
import type { Bus, BusConnection } from './bus.ts';
import { getConsumerInfo } from './consumers.ts';
import { isJetStreamError, throwBusUnavailable } from './errors.ts';
import { getStreamName } from './streams.ts';
import { decodeWorkMessage, type QueuePosition } from './work-messages.ts';

export function getStreamInfo(bus: BusConnection, stream: string): Promise<StreamInfo> {
  return bus.jetStreamManager.streams.info(stream).catch(throwBusUnavailable);
}

/** Returns the subjects that match `subjectFilter` and have messages in `stream`. The cost grows with their number. */
export async function getStreamContents(
  bus: BusConnection,
  stream: string,
  subjectFilter = '>',
): Promise<{ subjects: string[]; consumerCount: number }> {
  const { state } = await bus.jetStreamManager.streams
    .info(stream, { subjects_filter: subjectFilter })
    .catch(throwBusUnavailable);
  return { subjects: Object.keys(state.subjects ?? {}), consumerCount: state.consumer_count };
}

/** Reads from the stream's leader, which cannot lag. Returns null if there is no such message. */
export function getStoredMessage(
  bus: BusConnection,
  stream: string,
  query: { seq: number; next_by_subj?: string },
): Promise<StoredMsg | null> {
  return bus.jetStreamManager.streams.getMessage(stream, query).catch(throwBusUnavailable);
}

/** Returns the oldest message of the queue `subject` that has not been acknowledged. */
export async function getQueueHead(
  bus: Bus,
  subject: string,
): Promise<{ seq: number; command: JobDispatch } | undefined> {
  const message = await getStoredMessage(bus, getStreamName(subject), { seq: 1, next_by_subj: subject });
  return message ? { seq: message.seq, command: decodeWorkMessage(message.data).command } : undefined;
}

/** A purge is not used on work streams, because on NATS 2.9 it removes or skips other subjects' messages. */
async function deleteMessage(bus: Bus, { subject, seq }: QueuePosition): Promise<void> {
  await bus.jetStreamManager.streams
    .deleteMessage(getStreamName(subject), seq, false)
    .catch((error: unknown) => isMissingMessageError(error) || throwBusUnavailable(error));
}

const isMissingMessageError = (error: unknown): boolean =>
  isJetStreamError(error, 'SequenceNotFound') || isJetStreamError(error, 'MessageDeleteFailed');

/** Deletes the command at `position`, if it is still stored. */
export async function deleteCommand(
  bus: Bus,
  position: QueuePosition,
  { jobId, epoch }: { jobId: string; epoch: number },
): Promise<void> {
  const message = await getStoredMessage(bus, getStreamName(position.subject), { seq: position.seq });
  const command = message && decodeWorkMessage(message.data).command;
  // After the server loses its storage, `seq` may identify another job's command.
  if (command?.job.id === jobId && command.epoch === epoch) await deleteMessage(bus, position);
}

/**
 * Deletes the messages of the queue `subject` that its consumer has already passed and will never deliver. A killed server restores
 * acknowledged messages on restart, and a new leader may skip a message.
 */
export async function deleteAckedMessages(bus: Bus, subject: string): Promise<void> {
  const info = await getConsumerInfo(bus, subject);
  // After a leader change, `ack_floor` can lag permanently.
  const lastProcessedSeq = (info?.num_ack_pending === 0 ? info.delivered : info?.ack_floor)?.stream_seq ?? 0;
  for (let seq = 1; seq <= lastProcessedSeq; seq++) {
    const message = await getStoredMessage(bus, getStreamName(subject), { seq, next_by_subj: subject });
    seq = message?.seq ?? Number.POSITIVE_INFINITY;
    if (seq <= lastProcessedSeq) await deleteMessage(bus, { subject, seq });
  }
}
