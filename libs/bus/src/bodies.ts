import type { ParseCommand } from '@calbus/protocol';
import type { Bus, BusConnection } from './bus.ts';
import { DeferralError, isJetStreamError, throwBusUnavailable, throwPublishError } from './errors.ts';
import { getStoredMessage, getStreamContents } from './stored-messages.ts';
import { BODY_STREAM, ensureBodyStream } from './streams.ts';

const MAX_CHUNK_BYTES = 512 * 1024;
const READ_AHEAD_CHUNKS = 3;
const SUBJECT_PREFIX = 'body.';

const formatBodySubject = (dispatchKey: string): string => SUBJECT_PREFIX + dispatchKey;

/** Splits `source` into chunks of `chunkBytes`, followed by a final chunk that is smaller or empty. */
export async function* splitIntoChunks(
  source: AsyncIterable<Uint8Array>,
  chunkBytes = MAX_CHUNK_BYTES,
): AsyncGenerator<Buffer> {
  let buffers: Uint8Array[] = [];
  let bufferedBytes = 0;
  for await (let buffer of source) {
    while (bufferedBytes + buffer.length >= chunkBytes) {
      const remainingBytes = chunkBytes - bufferedBytes;
      yield Buffer.concat([...buffers, buffer.subarray(0, remainingBytes)]);
      buffer = buffer.subarray(remainingBytes);
      [buffers, bufferedBytes] = [[], 0];
    }
    buffers.push(buffer);
    bufferedBytes += buffer.length;
  }
  yield Buffer.concat(buffers);
}

export interface StoredBody {
  location: ParseCommand['body'];
  /** The bytes to send inline in the parse command. */
  inlineChunks: Uint8Array[];
}

/** Streams `source` to the body stream, or returns it inline if it is small. Purges its chunks on failure. */
export async function storeBody(
  bus: Bus,
  dispatchKey: string,
  source: AsyncIterable<Uint8Array>,
): Promise<StoredBody> {
  // A feed smaller than a chunk is sent inline, so half of the server's payload limit is left for its command.
  const chunkBytes = Math.min(MAX_CHUNK_BYTES, Math.floor((bus.nats.info?.max_payload ?? Infinity) / 2));
  const sequences: number[] = [];
  try {
    for await (const chunk of splitIntoChunks(source, chunkBytes)) {
      if (sequences.length === 0 && chunk.length < chunkBytes) {
        return { location: { in: 'message' }, inlineChunks: [chunk] };
      }
      const { seq } = await bus.jetStream
        .publish(formatBodySubject(dispatchKey), chunk)
        .catch((error: unknown) => {
          // Recreates the stream in case the server lost it.
          ensureBodyStream(bus).catch(() => {});
          return throwPublishError(error);
        });
      sequences.push(seq);
    }
  } catch (error) {
    if (sequences.length > 0) discardBody(bus, dispatchKey);
    throw error;
  }
  return { location: { in: 'chunks', sequences }, inlineChunks: [] };
}

export async function* readBody(
  bus: BusConnection,
  dispatchKey: string,
  sequences: number[],
): AsyncGenerator<Uint8Array> {
  async function readChunk(seq: number): Promise<Uint8Array> {
    const replicaMessage = await bus.jetStreamManager.direct
      .getMessage(BODY_STREAM, { seq })
      .catch((error: unknown) =>
        isJetStreamError(error, 'NoMessageFound') ? null : throwBusUnavailable(error),
      );
    // A direct get avoids base64, but the replica that answers it may lag.
    const message = replicaMessage ?? (await getStoredMessage(bus, BODY_STREAM, { seq }));
    // After the server loses its storage, `seq` may identify another job's chunk.
    if (message?.subject !== formatBodySubject(dispatchKey)) throw new DeferralError('lost');
    return message.data;
  }

  const pendingChunks: Promise<Uint8Array>[] = [];
  for (const seq of sequences) {
    const chunk = readChunk(seq);
    // Prevents an unhandled rejection. The error is thrown when the chunk is awaited.
    chunk.catch(() => {});
    pendingChunks.push(chunk);
    if (pendingChunks.length > READ_AHEAD_CHUNKS) yield await (pendingChunks.shift() as Promise<Uint8Array>);
  }
  for (const chunk of pendingChunks) yield await chunk;
}

/** Purges the body's chunks in the background. If that fails, the scheduler's reconciliation purges them. */
export function discardBody(bus: Bus, dispatchKey: string): void {
  bus.jetStreamManager.streams.purge(BODY_STREAM, { filter: formatBodySubject(dispatchKey) }).catch(() => {});
}

/** Returns the dispatch keys of the stored bodies. The stream's size limit bounds their number. */
export async function listStoredBodies(bus: Bus): Promise<string[]> {
  // No fetcher may have created the stream yet.
  await ensureBodyStream(bus);
  return (await getStreamContents(bus, BODY_STREAM)).subjects.map((subject) =>
    subject.slice(SUBJECT_PREFIX.length),
  );
}
