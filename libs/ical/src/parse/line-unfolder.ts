import { FOLDED_ESCAPE, PROPERTY_LINE, QUOTED_PRINTABLE_LINE } from './quoted-printable.ts';

const TAB = 9;
const LF = 10;
const CR = 13;
const SPACE = 32;
const EQUALS = 61;
const FIRST_SLAB_BYTES = 8 * 1024;
const MAX_SLAB_BYTES = 128 * 1024;
/** The line prefix length that suffices for a text property's name and parameters. */
const HEADER_BYTES = 128;

/**
 * Unfolds lines at the byte level, before decoding, and buffers those that the caller retains.
 * Bytes returned by `takeRetainedLines` are never overwritten.
 */
export class LineUnfolder {
  /**
   * The retained LF-terminated lines from `retainedStart`, then the current line from `lineStart` to
   * `lineEnd`.
   */
  bytes = Buffer.allocUnsafe(0);
  retainedStart = 0;
  lineStart = 0;
  lineEnd = 0;
  /** The 1-based physical line number at which the current line starts. */
  lineNumber = 1;
  /**
   * The number of trailing spaces to strip from each physical line. Reset to 0 at the first line without
   * them.
   */
  paddingLength = 0;
  /** Whether the feed has had a control byte other than a tab or a line break. */
  hasControlBytes = false;

  readonly #onLine: () => void;
  #view = new DataView(new ArrayBuffer(0));
  #physicalLineNumber = 1;
  /** The last line-break byte, or 0 within a line. The next byte distinguishes a fold from a line end. */
  #lineBreak = LF;
  /** Whether the previous line was retained, is quoted-printable and ends in `=`. */
  #isAfterSoftBreak = false;

  /** `onLine` is called for each non-empty line, and may call `retainLine` or `takeRetainedLines`. */
  constructor(onLine: () => void) {
    this.#onLine = onLine;
  }

  push(chunk: Uint8Array): void {
    this.#ensureCapacity(chunk.length + 8);
    const { bytes } = this;
    const input = new DataView(chunk.buffer, chunk.byteOffset, chunk.length);
    const output = this.#view;
    const { length } = chunk;
    let lineBreak = this.#lineBreak;
    let writeOffset = this.lineEnd;
    for (let readOffset = 0; readOffset < length;) {
      const byte = chunk[readOffset++] as number;
      if (byte === LF || byte === CR) {
        if (byte === CR || lineBreak !== CR) this.#physicalLineNumber++;
        if (this.paddingLength !== 0 && lineBreak === 0) writeOffset = this.#stripPadding(writeOffset);
        lineBreak = byte;
        continue;
      }
      if (lineBreak !== 0) {
        lineBreak = 0;
        this.lineEnd = writeOffset;
        if ((byte === SPACE || byte === TAB) && !this.#endsInSoftBreak()) continue;
        this.endLine();
        writeOffset = this.lineEnd;
      }
      if (byte < SPACE && byte !== TAB) this.hasControlBytes = true;
      bytes[writeOffset++] = byte;
      // Copies four bytes at a time until one of them is a control byte, as CR and LF are.
      while (readOffset + 4 <= length) {
        const word = input.getInt32(readOffset, true);
        output.setInt32(writeOffset, word, true);
        const controlByteMask = (word - 0x20202020) & ~word & 0x80808080;
        const byteCount =
          controlByteMask === 0 ? 4 : (31 - Math.clz32(controlByteMask & -controlByteMask)) >> 3;
        readOffset += byteCount;
        writeOffset += byteCount;
        if (controlByteMask !== 0) break;
      }
    }
    this.lineEnd = writeOffset;
    this.#lineBreak = lineBreak;
  }

  endLine(): void {
    if (this.#isContinuation()) this.#appendToPreviousLine();
    else {
      this.#isAfterSoftBreak = false;
      if (this.lineEnd > this.lineStart) this.#onLine();
    }
    this.lineEnd = this.lineStart;
    this.lineNumber = this.#physicalLineNumber;
  }

  retainLine(): void {
    this.#isAfterSoftBreak = this.#endsInSoftBreak();
    this.bytes[this.lineEnd] = LF;
    this.lineStart = ++this.lineEnd;
  }

  /** Returns the lines retained since the previous call. */
  takeRetainedLines(): Uint8Array {
    const { bytes, retainedStart, lineStart } = this;
    this.retainedStart = lineStart;
    return new Uint8Array(bytes.buffer, bytes.byteOffset + retainedStart, lineStart - retainedStart);
  }

  /** Whether the current line is the property `name`, which must be in upper case. */
  isProperty(name: string): boolean {
    const { bytes, lineStart } = this;
    if (this.lineEnd - lineStart <= name.length) return false;
    const delimiter = bytes[lineStart + name.length];
    if (delimiter !== 58 && delimiter !== 59) return false;
    for (let index = 0; index < name.length; index++)
      if (((bytes[lineStart + index] as number) | 32) !== (name.charCodeAt(index) | 32)) return false;
    return true;
  }

  /** Whether the current line is exactly this ASCII text. */
  isLine(text: string): boolean {
    const { bytes, lineStart } = this;
    if (this.lineEnd - lineStart !== text.length) return false;
    for (let index = text.length - 1; index >= 0; index--)
      if (bytes[lineStart + index] !== text.charCodeAt(index)) return false;
    return true;
  }

  /** Returns up to `length` bytes from the start of the current line, decoded as Latin-1. */
  getLinePrefix(length: number): string {
    return this.bytes.toString('latin1', this.lineStart, Math.min(this.lineEnd, this.lineStart + length));
  }

  /** Truncates the current line to `length` bytes. */
  truncateLine(length: number): void {
    this.lineEnd = Math.min(this.lineEnd, this.lineStart + length);
  }

  #isContinuation(): boolean {
    return this.#isAfterSoftBreak && !PROPERTY_LINE.test(this.getLinePrefix(HEADER_BYTES));
  }

  #endsInSoftBreak(): boolean {
    return (
      this.bytes[this.lineEnd - 1] === EQUALS &&
      (this.#isContinuation() || QUOTED_PRINTABLE_LINE.test(this.getLinePrefix(HEADER_BYTES)))
    );
  }

  #appendToPreviousLine(): void {
    const { bytes, lineStart, lineEnd } = this;
    // Removes the `=` and LF of a soft line break, or the LF and space of a fold.
    const gapStart = FOLDED_ESCAPE.test(this.getLinePrefix(3)) ? lineStart - 1 : lineStart - 2;
    bytes.copyWithin(gapStart, gapStart + 2, lineEnd);
    this.lineEnd -= 2;
    bytes[this.lineEnd] = LF;
    this.#isAfterSoftBreak = bytes[this.lineEnd - 1] === EQUALS;
    this.lineStart = ++this.lineEnd;
  }

  #stripPadding(end: number): number {
    const start = end - this.paddingLength;
    if (
      start >= this.lineStart &&
      this.bytes.subarray(start, end).every((byte) => byte === SPACE || byte === TAB)
    )
      return start;
    this.paddingLength = 0;
    return end;
  }

  #ensureCapacity(byteCount: number): void {
    if (this.lineEnd + byteCount <= this.bytes.length) return;
    const { retainedStart, lineEnd } = this;
    // Slabs grow, because a full one for every small feed triggers GCs.
    const slabBytes = Math.min(4 * this.bytes.length || FIRST_SLAB_BYTES, MAX_SLAB_BYTES);
    const bytes = Buffer.allocUnsafeSlow(Math.max(slabBytes, 2 * (lineEnd - retainedStart) + byteCount));
    this.bytes.copy(bytes, 0, retainedStart, lineEnd);
    this.bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.retainedStart = 0;
    this.lineStart -= retainedStart;
    this.lineEnd -= retainedStart;
  }
}
