import { type FeedMetadata, FeedScanner, type ScannerOptions } from '@calbus/ical';

export interface FeedSource {
  openStream: () => AsyncIterable<Uint8Array>;
  charset: string | null;
}

/** Larger chunks are split, which bounds the data buffered between two calls of `afterChunk`. */
const MAX_CHUNK_BYTES = 256 * 1024;

export async function scanFeed(
  { openStream, charset }: FeedSource,
  options: ScannerOptions,
  afterChunk: () => void | Promise<void>,
): Promise<FeedMetadata> {
  const scanner = new FeedScanner({ ...options, charset });
  for await (const chunk of openStream())
    for (let offset = 0; offset < chunk.length; offset += MAX_CHUNK_BYTES) {
      scanner.push(chunk.subarray(offset, offset + MAX_CHUNK_BYTES));
      await afterChunk();
    }
  return scanner.end();
}
