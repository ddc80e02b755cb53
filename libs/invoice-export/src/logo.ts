import { crc32, inflateSync } from 'node:zlib';
import { type ApiError, createInvalidRequestError } from '@calbus/protocol';

export type LogoContentType = 'image/png' | 'image/jpeg';

/** pdfkit decodes a transparent PNG for each invoice, so this bounds the rendering time. */
const MAX_PIXELS = 2048 * 2048;

const PNG_SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
const INDEXED_COLOR_TYPE = 3;
const MAX_PNG_FILTER_TYPE = 4;

const PNG_COLOR_TYPES: Record<number, { channelCount: number; bitDepths: number[] }> = {
  0: { channelCount: 1, bitDepths: [1, 2, 4, 8, 16] },
  2: { channelCount: 3, bitDepths: [8, 16] },
  3: { channelCount: 1, bitDepths: [1, 2, 4, 8] },
  4: { channelCount: 2, bitDepths: [8, 16] },
  6: { channelCount: 4, bitDepths: [8, 16] },
};

type PngPass = [left: number, top: number, stepX: number, stepY: number];

const SEQUENTIAL_PASSES: PngPass[] = [[0, 0, 1, 1]];
const ADAM7_PASSES: PngPass[] = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
  [0, 1, 1, 2],
];

const JPEG_SIGNATURE = Buffer.from('ffd8ff', 'hex');
const JPEG_START_OF_SCAN = Buffer.from('ffda', 'hex');
const JPEG_END_OF_IMAGE = Buffer.from('ffd9', 'hex');
const JPEG_HUFFMAN_TABLE_MARKER = 0xffc4;
/** Baseline, extended and progressive. PDF supports no other frame type. */
const SUPPORTED_JPEG_FRAME_MARKERS = [0xffc0, 0xffc1, 0xffc2];

const createCorruptLogoError = (): ApiError =>
  createInvalidRequestError('The logo is corrupt or truncated. Export it again as PNG or JPEG.');

function assertIntact(condition: unknown): asserts condition {
  if (!condition) throw createCorruptLogoError();
}

function assertPixelCount(width: number, height: number): void {
  assertIntact(width > 0 && height > 0);
  if (width * height <= MAX_PIXELS) return;
  throw createInvalidRequestError(
    `The logo has ${width} × ${height} pixels. The limit is ${MAX_PIXELS} in total, as in 2048 × 2048.`,
  );
}

/** Returns the data of the chunks by type, after verifying their checksums. */
function readPngChunks(file: Buffer): Map<string, Buffer[]> {
  const chunksByType = new Map<string, Buffer[]>();
  for (let offset = PNG_SIGNATURE.length; !chunksByType.has('IEND');) {
    assertIntact(offset + 12 <= file.length);
    const dataEnd = offset + 8 + file.readUInt32BE(offset);
    assertIntact(dataEnd + 4 <= file.length);
    assertIntact(crc32(file.subarray(offset + 4, dataEnd)) === file.readUInt32BE(dataEnd));
    const type = file.toString('latin1', offset + 4, offset + 8);
    chunksByType.getOrInsert(type, []).push(file.subarray(offset + 8, dataEnd));
    offset = dataEnd + 4;
  }
  return chunksByType;
}

/** pdfkit copies an opaque PNG's data into the PDF unchecked, and inflates other data without a size limit. */
function assertValidPng(file: Buffer): void {
  const chunksByType = readPngChunks(file);
  const [header, duplicateHeader] = chunksByType.get('IHDR') ?? [];
  assertIntact(header?.length === 13 && !duplicateHeader);
  const [width, height] = [header.readUInt32BE(0), header.readUInt32BE(4)];
  assertPixelCount(width, height);
  const [bitDepth = 0, colorType = 0, , , interlaceMethod] = header.subarray(8);
  const color = PNG_COLOR_TYPES[colorType];
  assertIntact(color);
  assertIntact(color.bitDepths.includes(bitDepth));

  const paletteBytes = chunksByType.get('PLTE')?.at(-1)?.length ?? 0;
  if (colorType === INDEXED_COLOR_TYPE)
    assertIntact(paletteBytes > 0 && paletteBytes % 3 === 0 && paletteBytes <= 3 * 256);
  else if (paletteBytes > 0)
    // pdfkit would read its pixels as palette indexes.
    throw createInvalidRequestError('The logo is a true-color PNG with a palette. Export it without one.');

  const passes = (interlaceMethod === 1 ? ADAM7_PASSES : SEQUENTIAL_PASSES)
    .filter(([left, top]) => left < width && top < height)
    .map(([left, top, stepX, stepY]) => ({
      rowCount: Math.ceil((height - top) / stepY),
      // Each row starts with its filter type.
      rowBytes: 1 + Math.ceil((Math.ceil((width - left) / stepX) * color.channelCount * bitDepth) / 8),
    }));
  const expectedBytes = passes.reduce((sum, { rowCount, rowBytes }) => sum + rowCount * rowBytes, 0);
  let rows: Buffer;
  try {
    rows = inflateSync(Buffer.concat(chunksByType.get('IDAT') ?? []), { maxOutputLength: expectedBytes });
  } catch {
    throw createCorruptLogoError();
  }
  assertIntact(rows.length === expectedBytes);
  let offset = 0;
  for (const { rowCount, rowBytes } of passes) {
    for (let row = 0; row < rowCount; row++, offset += rowBytes)
      assertIntact(rows.readUInt8(offset) <= MAX_PNG_FILTER_TYPE);
  }
}

/** pdfkit copies a JPEG into the PDF, and reads only its frame header. */
function assertValidJpeg(file: Buffer): void {
  let offset = 2;
  let marker: number;
  for (; ; offset += 2 + file.readUInt16BE(offset + 2)) {
    assertIntact(offset + 10 <= file.length && file[offset] === 0xff);
    marker = file.readUInt16BE(offset);
    if (marker >> 4 === 0xffc && marker !== JPEG_HUFFMAN_TABLE_MARKER) break;
  }
  const scanOffset = file.indexOf(JPEG_START_OF_SCAN, offset);
  assertIntact(scanOffset > 0 && file.includes(JPEG_END_OF_IMAGE, scanOffset));
  assertPixelCount(file.readUInt16BE(offset + 7), file.readUInt16BE(offset + 5));
  if (!SUPPORTED_JPEG_FRAME_MARKERS.includes(marker) || file[offset + 4] !== 8)
    throw createInvalidRequestError('The logo must be an 8-bit baseline or progressive JPEG, or a PNG.');
  const channelCount = file[offset + 9];
  if (channelCount === 4)
    throw createInvalidRequestError(
      'The logo is a CMYK image, which an sRGB PDF/A cannot contain. Export it as RGB.',
    );
  assertIntact(channelCount === 1 || channelCount === 3);
}

/** Returns the content type of `bytes`. Throws a 400 `ApiError` unless a PDF/A can contain the image. */
export function assertValidLogo(bytes: Uint8Array): LogoContentType {
  const file = Buffer.from(bytes);
  const hasSignature = (signature: Buffer) => file.subarray(0, signature.length).equals(signature);
  if (hasSignature(PNG_SIGNATURE)) {
    assertValidPng(file);
    return 'image/png';
  }
  if (!hasSignature(JPEG_SIGNATURE)) throw createInvalidRequestError('The logo must be a PNG or JPEG file.');
  assertValidJpeg(file);
  return 'image/jpeg';
}
