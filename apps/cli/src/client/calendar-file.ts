import { type CalendarEntry, isZipFile, listCalendarEntries, ZIP_SIGNATURE_BYTES } from '@calbus/zip';
import { openInput } from './input.ts';

function selectEntry(entries: CalendarEntry[], entryName: string | undefined): CalendarEntry {
  const matches = entries.filter(
    ({ path, baseName }) =>
      entryName === undefined || baseName === entryName || `/${path}`.endsWith(`/${entryName}`),
  );
  if (matches[0] && matches.length === 1) return matches[0];
  const paths = entries.map(({ path }) => `"${path}"`).join(', ');
  throw new Error(`Select one calendar of the zip archive with --entry: ${paths}.`);
}

/**
 * Yields the bytes of `file`, or if it is a zip archive those of its only calendar or of `entryName`. Opens it on
 * the first read, so that an invalid option is reported before a missing file.
 */
export async function* readCalendarFile(
  file: string,
  entryName: string | undefined,
): AsyncGenerator<Uint8Array> {
  const bufferedChunks: Uint8Array[] = [];
  let prefix = Buffer.alloc(0);
  for await (const chunk of await openInput(file)) {
    bufferedChunks.push(chunk);
    if (prefix.length < ZIP_SIGNATURE_BYTES) prefix = Buffer.concat(bufferedChunks);
    // An archive's directory is at its end, so only other files can be streamed.
    if (prefix.length < ZIP_SIGNATURE_BYTES || isZipFile(prefix)) continue;
    if (entryName !== undefined) throw new Error('--entry requires a zip archive.');
    yield* bufferedChunks.splice(0);
  }
  const bytes = Buffer.concat(bufferedChunks);
  if (!isZipFile(bytes)) return yield bytes;
  const entries = await listCalendarEntries({
    size: bytes.length,
    readRange: async (offset, length) => bytes.subarray(offset, offset + length),
  });
  yield* selectEntry(entries, entryName).readChunks();
}
