const BACKSLASH = 92;
/** Below this length, encoding to bytes and decoding again costs more than the byte-wise path saves. */
const MIN_BYTE_PATH_LENGTH = 100;
const MAX_BYTE_PATH_LENGTH = 64 * 1024;
const NON_LATIN_1 = /[\u0100-\uffff]/;

/** Maps the byte after a backslash to its unescaped byte, or to 0 if the pair is not an escape. */
const UNESCAPED_BYTES = new Uint8Array(256);
for (const pair of ['n\n', 'N\n', ',,', ';;', '\\\\'])
  UNESCAPED_BYTES[pair.charCodeAt(0)] = pair.charCodeAt(1);

const input = Buffer.allocUnsafeSlow(MAX_BYTE_PATH_LENGTH + 4);
const output = Buffer.allocUnsafeSlow(MAX_BYTE_PATH_LENGTH + 4);
const inputWords = new DataView(input.buffer);
const outputWords = new DataView(output.buffer);

/** Processes escapes left to right. A backslash that starts no valid escape is preserved. */
export function unescapeText(value: string): string {
  if (!value.includes('\\')) return value;
  if (value.length < MIN_BYTE_PATH_LENGTH) return unescapeShortText(value);
  if (value.length <= MAX_BYTE_PATH_LENGTH && !NON_LATIN_1.test(value)) return unescapeBytes(value);
  if (value.includes('\\\\')) return value.split('\\\\').map(unescapeText).join('\\');
  // Literal patterns are replaced natively, several times faster than one combined pattern.
  return value.replace(/\\n/g, '\n').replace(/\\,/g, ',').replace(/\\;/g, ';').replace(/\\N/g, '\n');
}

/** Allocates strings for each escape, which is the fastest way for a few of them. */
function unescapeShortText(value: string): string {
  let text = '';
  let copiedEnd = 0;
  for (let index = value.indexOf('\\'); index >= 0; index = value.indexOf('\\', index + 2)) {
    const unescapedCode = UNESCAPED_BYTES[value.charCodeAt(index + 1)];
    if (!unescapedCode) continue;
    text += value.slice(copiedEnd, index) + String.fromCharCode(unescapedCode);
    copiedEnd = index + 2;
  }
  return text + value.slice(copiedEnd);
}

/**
 * Uses one pass and one string allocation, where `replace` needs three of each. Long descriptions dominate
 * some feeds.
 */
function unescapeBytes(value: string): string {
  const length = input.write(value, 'latin1');
  // Zero-pads the last word, so that it contains no backslash from an earlier call.
  inputWords.setInt32(length, 0);
  let readOffset = 0;
  let writeOffset = 0;
  while (readOffset < length) {
    const word = inputWords.getInt32(readOffset, true);
    outputWords.setInt32(writeOffset, word, true);
    const xoredWord = word ^ (BACKSLASH * 0x01010101);
    const backslashMask = (xoredWord - 0x01010101) & ~xoredWord & 0x80808080;
    const byteCount = backslashMask === 0 ? 4 : ((31 - Math.clz32(backslashMask & -backslashMask)) >> 3) + 1;
    readOffset += byteCount;
    writeOffset += byteCount;
    const unescapedByte = backslashMask === 0 ? 0 : (UNESCAPED_BYTES[input[readOffset] as number] as number);
    if (unescapedByte === 0) continue;
    output[writeOffset - 1] = unescapedByte;
    readOffset++;
  }
  return output.toString('latin1', 0, writeOffset - (readOffset - length));
}
