import { pipeline, type Transform } from 'node:stream';
import {
  constants,
  createBrotliDecompress,
  createGunzip,
  createInflate,
  createInflateRaw,
  createZstdDecompress,
} from 'node:zlib';
import type { Dispatcher } from 'undici';
import { toOutboundError } from './error-mapping.ts';
import { OutboundError } from './outbound-error.ts';

type ByteChunks = AsyncIterable<Uint8Array>;
type DecompressorFactory = (firstByte: number) => Transform;

export interface FeedBody {
  /**
   * The decompressed body. To release the connection, iterate to the end, call `return()` or abort the
   * signal.
   */
  body: ByteChunks;
  totalBytes: number | null;
}

interface BodyLimits {
  host: string;
  maxBytes: number;
  stallMs: number;
  signal: AbortSignal;
}

/** The download times out if fewer bytes than this arrive within `stallMs`. */
const MIN_PROGRESS_BYTES = 4096;
const MAX_CONTENT_CODINGS = 2;
/** Each output chunk costs a thread pool task, so `chunkSize` is above the zlib default of 16 KiB. */
const ZLIB_OPTIONS = { chunkSize: 128 * 1024 };
const ZSTD_OPTIONS = {
  ...ZLIB_OPTIONS,
  // Limits the window to 2^23 bytes (8 MiB, RFC 9659). By default, a frame header can allocate 128 MiB.
  params: { [constants.ZSTD_d_windowLogMax]: 23 },
  // Otherwise a truncated or corrupt magic number after a complete frame ends the output without an error.
  rejectGarbageAfterEnd: true,
};

const DECOMPRESSOR_FACTORIES = new Map<string, DecompressorFactory>([
  ['gzip', () => createGunzip(ZLIB_OPTIONS)],
  ['x-gzip', () => createGunzip(ZLIB_OPTIONS)],
  ['br', () => createBrotliDecompress(ZLIB_OPTIONS)],
  ['zstd', () => createZstdDecompress(ZSTD_OPTIONS)],
  // IIS and others omit the zlib header, whose first byte has 8 in its low four bits (RFC 9110, 8.4.1.2).
  [
    'deflate',
    (firstByte) => ((firstByte & 0x0f) === 8 ? createInflate(ZLIB_OPTIONS) : createInflateRaw(ZLIB_OPTIONS)),
  ],
]);

export function createFeedBody(
  { headers, body: rawBody }: Dispatcher.ResponseData,
  limits: BodyLimits,
): FeedBody {
  // Unknown codings such as "utf-8" and "none" are ignored, as in browsers.
  const decompressorFactories = String(headers['content-encoding'] ?? '')
    .split(',')
    .flatMap((coding) => DECOMPRESSOR_FACTORIES.get(coding.trim().toLowerCase()) ?? [])
    .reverse();
  const contentLength = Number(headers['content-length']);
  const totalBytes = decompressorFactories.length === 0 && contentLength >= 0 ? contentLength : null;

  if (totalBytes !== null && totalBytes > limits.maxBytes) {
    rawBody.destroy();
    throw createTooLargeError(limits.maxBytes);
  }
  if (decompressorFactories.length > MAX_CONTENT_CODINGS) {
    rawBody.destroy();
    throw new OutboundError(
      'bad_encoding',
      `${limits.host} applied ${decompressorFactories.length} content codings; the limit is ${MAX_CONTENT_CODINGS}.`,
    );
  }

  async function* readChunks(): AsyncGenerator<Uint8Array, void> {
    try {
      let chunks = enforceMinimumRate(rawBody, limits);
      for (const createDecompressor of decompressorFactories) {
        // The input is limited too, since unbounded input can decode to nothing. The margin allows for
        // framing overhead.
        chunks = decompressChunks(enforceByteLimit(chunks, limits.maxBytes, 1024), createDecompressor);
      }
      for await (const chunk of enforceByteLimit(chunks, limits.maxBytes)) {
        limits.signal.throwIfAborted();
        yield chunk;
      }
    } catch (error) {
      limits.signal.throwIfAborted();
      throw toOutboundError(error, limits.host);
    } finally {
      rawBody.destroy();
    }
  }

  const generator = readChunks();
  const iterator: AsyncIterator<Uint8Array> = {
    next: () => generator.next(),
    // `return()` on a generator that has not started does not run its `finally` block.
    return: () => {
      rawBody.destroy();
      return generator.return();
    },
  };
  return { body: { [Symbol.asyncIterator]: () => iterator }, totalBytes };
}

/** Measures only the time spent waiting for `chunks`, so that a slow consumer does not cause a timeout. */
async function* enforceMinimumRate(chunks: ByteChunks, { host, stallMs }: BodyLimits): ByteChunks {
  let byteCount = 0;
  let waitedMs = 0;
  let waitStartMs = performance.now();
  for await (const chunk of chunks) {
    byteCount += chunk.length;
    waitedMs += performance.now() - waitStartMs;
    if (byteCount >= MIN_PROGRESS_BYTES) {
      byteCount = 0;
      waitedMs = 0;
    } else if (waitedMs > stallMs) {
      throw new OutboundError(
        'timeout',
        `${host} sends the feed too slowly: under ${MIN_PROGRESS_BYTES} bytes in ${stallMs / 1000} s.`,
      );
    }
    yield chunk;
    waitStartMs = performance.now();
  }
}

async function* enforceByteLimit(chunks: ByteChunks, maxBytes: number, marginBytes = 0): ByteChunks {
  let byteCount = 0;
  for await (const chunk of chunks) {
    byteCount += chunk.length;
    if (byteCount > maxBytes + marginBytes) throw createTooLargeError(maxBytes);
    yield chunk;
  }
}

async function* decompressChunks(chunks: ByteChunks, createDecompressor: DecompressorFactory): ByteChunks {
  const sourceIterator = chunks[Symbol.asyncIterator]();
  const firstResult = await sourceIterator.next();
  if (firstResult.done) return;
  const decompressor = createDecompressor(firstResult.value[0] ?? 0);
  decompressor.write(firstResult.value);
  // An error in either stream destroys `decompressor`, and iterating it then throws that error.
  yield* pipeline({ [Symbol.asyncIterator]: () => sourceIterator }, decompressor, () => {});
}

function createTooLargeError(maxBytes: number): OutboundError {
  return new OutboundError(
    'too_large',
    `The feed is larger than the limit of ${maxBytes} bytes (CALBUS_MAX_FEED_BYTES).`,
  );
}
