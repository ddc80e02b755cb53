import { buffer, text } from 'node:stream/consumers';
import { ApiError } from '@calbus/protocol';
import { createZipArchive } from '@calbus/testkit';
import { expect, test } from 'vitest';
import { isZipFile, listCalendarEntries } from '../src/index.ts';

const CONTENT = 'BEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n'.repeat(50);
/** The offsets of header fields, from the start of the local and of the central header. */
const FIELD_OFFSETS = { flags: [6, 8], method: [8, 10], size: [22, 24] };

const toFile = (bytes) => ({
  size: bytes.length,
  readRange: async (offset, length) => bytes.subarray(offset, offset + length),
});
const listEntries = (bytes) => listCalendarEntries(toFile(bytes));
const readAllEntries = async (bytes) =>
  Promise.all((await listEntries(bytes)).map((entry) => text(entry.readChunks())));
const createFiles = (count, extension) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${index}.${extension}`, '']));

function createPatchedArchive(content, field, value) {
  const bytes = createZipArchive({ 'a.ics': content });
  const [localOffset, centralOffset] = FIELD_OFFSETS[field];
  for (const offset of [localOffset, bytes.lastIndexOf('PK\x01\x02') + centralOffset])
    bytes.writeUIntLE(value, offset, field === 'size' ? 4 : 2);
  return bytes;
}

test('lists only calendar files, with printable names', async () => {
  const bytes = createZipArchive({
    'Takeout/archive_browser.html': '<html>',
    'Takeout/Kalender/ann@example.com.ics': CONTENT,
    'Takeout/Kalender/Fødsels\u001bdage.ICAL': 'second',
    '__MACOSX/Takeout/Kalender/._ann@example.com.ics': 'metadata',
    'directory.ics/': '',
  });
  expect(await listEntries(bytes)).toMatchObject([
    { path: 'Takeout/Kalender/ann@example.com.ics', baseName: 'ann@example.com', size: CONTENT.length },
    { baseName: 'Fødsels dage' },
  ]);
  expect(await readAllEntries(bytes)).toEqual([CONTENT, 'second']);
  expect([bytes, createZipArchive({}), Buffer.from('PKCS'), Buffer.from('P')].map(isZipFile)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test('accepts 100 calendars among 10,000 entries, and no more of either', async () => {
  const files = { ...createFiles(100, 'ics'), ...createFiles(9900, 'txt') };
  expect(await listEntries(createZipArchive(files))).toHaveLength(100);
  await expect(listEntries(createZipArchive({ ...files, extra: '' }))).rejects.toThrow(
    'more than 10000 entries',
  );
  await expect(listEntries(createZipArchive(createFiles(101, 'ics')))).rejects.toThrow(
    'more than 100 calendars',
  );
});

test('rejects a directory over 16 MiB', async () => {
  const bytes = createZipArchive(createFiles(300, 'x'.repeat(60_000)));
  await expect(listEntries(bytes)).rejects.toMatchObject({
    code: 'too_large',
    message: expect.stringContaining('directory'),
  });
});

const storedArchive = createZipArchive({ 'a.ics': CONTENT }, 'store');

test.each([
  ['truncated', storedArchive.subarray(0, -30), /^The zip archive cannot be read/],
  ['corrupt', Buffer.from(storedArchive.toString('latin1').replace('END', 'FIN'), 'latin1'), /"a.ics".*CRC/i],
  ['encrypted', createPatchedArchive(CONTENT, 'flags', 1), /"a.ics".*encrypted/],
  ['bzip2', createPatchedArchive(CONTENT, 'method', 12), /"a.ics".*not supported/],
])('a %s archive is rejected', async (_name, bytes, message) => {
  await expect(readAllEntries(bytes)).rejects.toMatchObject({
    code: 'invalid_zip',
    message: expect.stringMatching(message),
  });
});

test('an entry yields no more than its declared size', async () => {
  const [entry] = await listEntries(createPatchedArchive(Buffer.alloc(20e6), 'size', 100_000));
  let byteCount = 0;
  await expect(async () => {
    for await (const chunk of entry.readChunks()) byteCount += chunk.length;
  }).rejects.toMatchObject({ code: 'invalid_zip' });
  expect(byteCount).toBeLessThanOrEqual(100_000);
});

test('a storage error is not reported as an invalid archive', async () => {
  const file = toFile(storedArchive);
  const [entry] = await listCalendarEntries(file);
  const error = new ApiError(503, 'unavailable', 'The database cannot be reached.');
  file.readRange = () => Promise.reject(error);
  await expect(buffer(entry.readChunks())).rejects.toBe(error);
});

test('an archive with any one byte inverted is read correctly or rejected', async () => {
  const bytes = createZipArchive({ 'a.ics': CONTENT });
  for (const offset of bytes.keys()) {
    const result = await readAllEntries(bytes.with(offset, bytes[offset] ^ 255)).catch((error) => error);
    if (!(result instanceof ApiError)) expect(result, `offset ${offset}`).toEqual([CONTENT]);
  }
});
