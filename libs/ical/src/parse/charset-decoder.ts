import { TextDecoder } from 'node:util';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

const MAX_BOM_BYTES = 3;
const NO_BYTES = new Uint8Array(0);

/**
 * Decodes a feed in the encoding of its byte order mark, else in that of `label`. The constructor throws a
 * RangeError for an unknown `label`.
 */
export class CharsetDecoder {
  #lineDecoder: TextDecoder;
  /** UTF-16 has no single-byte line breaks, so it is transcoded to UTF-8 before line splitting. */
  #utf16Decoder: TextDecoder | undefined;
  /** The feed's first bytes, until they suffice to select the encoding. */
  #leadingBytes: Uint8Array | undefined = NO_BYTES;

  constructor(label = 'utf-8') {
    this.#lineDecoder = new TextDecoder(label);
  }

  get charset(): string {
    return (this.#utf16Decoder ?? this.#lineDecoder).encoding;
  }

  /** Returns the next `chunk` of the feed in an ASCII-compatible encoding. */
  toAsciiCompatible(chunk: Uint8Array): Uint8Array {
    if (this.#leadingBytes) {
      this.#leadingBytes = Buffer.concat([this.#leadingBytes, chunk]);
      return this.#leadingBytes.length < MAX_BOM_BYTES ? NO_BYTES : this.flush();
    }
    return this.#utf16Decoder ? Buffer.from(this.#utf16Decoder.decode(chunk, { stream: true })) : chunk;
  }

  /** Selects the encoding if that is still pending, and returns the bytes that `toAsciiCompatible` buffered. */
  flush(): Uint8Array {
    const bytes = this.#leadingBytes;
    if (!bytes) return NO_BYTES;
    this.#leadingBytes = undefined;
    const decoder = new TextDecoder(getBOMEncoding(bytes) ?? this.charset);
    this.#utf16Decoder = decoder.encoding.startsWith('utf-16') ? decoder : undefined;
    this.#lineDecoder = this.#utf16Decoder ? new TextDecoder() : decoder;
    return this.toAsciiCompatible(bytes);
  }

  /** `bytes` must contain whole lines. Invalid sequences become U+FFFD. */
  decode(bytes: Uint8Array): string {
    return this.#lineDecoder.decode(bytes);
  }

  /** Distinguishes a U+FFFD that `decode` substituted (false) from one that is encoded in `bytes` (true). */
  isValidEncoding(bytes: Uint8Array): boolean {
    try {
      new TextDecoder(this.charset, { fatal: true }).decode(bytes);
      return !this.#utf16Decoder;
    } catch {
      return false;
    }
  }
}
