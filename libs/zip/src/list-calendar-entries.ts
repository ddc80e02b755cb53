import { posix } from 'node:path';
import { ApiError } from '@calbus/protocol';
import { type FileEntry, Reader, ZipReader } from '@zip.js/zip.js';

const MAX_ENTRIES = 10_000;
const MAX_CALENDARS = 100;
/** The central directory is read in one piece. */
const MAX_DIRECTORY_BYTES = 16 * 2 ** 20;
const MAX_PATH_LENGTH = 300;
/** macOS adds a metadata file `._NAME` for each file. */
const CALENDAR_PATH_PATTERN = /(?:^|\/)(?!\._)[^/]+\.ic(?:s|al)$/i;
/** Overlapping entries would multiply the bytes that an archive causes to be read. */
const READER_OPTIONS = { checkCrc32: true, checkOverlappingEntry: true, useWebWorkers: false };

export interface RandomAccessFile {
  size: number;
  /** Returns fewer than `length` bytes only at the end of the file. */
  readRange(offset: number, length: number): Promise<Uint8Array>;
}

export interface CalendarEntry {
  /** Truncated and without control characters, so it is safe to store and display. */
  path: string;
  /** The last segment of `path`, without its extension. */
  baseName: string;
  /** The declared decompressed size. `readChunks` throws if the content exceeds it. */
  size: number;
  readChunks(): AsyncIterable<Uint8Array>;
}

function createTooLargeError(description: string): ApiError {
  return new ApiError(
    413,
    'too_large',
    `The zip archive has ${description}. Extract the calendars that you need.`,
  );
}

/** An ApiError comes from a limit or from the file's storage, and says nothing about the archive's integrity. */
function toArchiveError(error: unknown, subject: string): ApiError {
  if (error instanceof ApiError) return error;
  return new ApiError(422, 'invalid_zip', `${subject} cannot be read: ${(error as Error).message}.`);
}

class RangeReader extends Reader<RandomAccessFile> {
  readonly #file: RandomAccessFile;

  constructor(file: RandomAccessFile) {
    super(file);
    this.#file = file;
    this.size = file.size;
  }

  override async readUint8Array(offset: number, length: number): Promise<Uint8Array> {
    if (Math.min(length, this.size - offset) > MAX_DIRECTORY_BYTES)
      throw createTooLargeError(`a directory of more than ${MAX_DIRECTORY_BYTES} bytes`);
    // The library relies on `slice` making a copy, which a Buffer's does not.
    return new Uint8Array(await this.#file.readRange(offset, length));
  }
}

async function* readEntryChunks(entry: FileEntry, path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* entry.createReadable();
  } catch (error) {
    throw toArchiveError(error, `"${path}" in the zip archive`);
  }
}

function toCalendarEntry(entry: FileEntry): CalendarEntry {
  const path = entry.filename.slice(-MAX_PATH_LENGTH).replace(/[\p{Cc}\p{Cs}]/gu, ' ');
  return {
    path,
    baseName: posix.parse(path).name,
    size: entry.uncompressedSize,
    readChunks: () => readEntryChunks(entry, path),
  };
}

export async function listCalendarEntries(file: RandomAccessFile): Promise<CalendarEntry[]> {
  const zipReader = new ZipReader(new RangeReader(file), READER_OPTIONS);
  const calendarEntries: CalendarEntry[] = [];
  let entryCount = 0;
  try {
    for await (const entry of zipReader.getEntriesGenerator()) {
      if (++entryCount > MAX_ENTRIES) throw createTooLargeError(`more than ${MAX_ENTRIES} entries`);
      if (entry.directory || !CALENDAR_PATH_PATTERN.test(entry.filename)) continue;
      if (calendarEntries.push(toCalendarEntry(entry)) > MAX_CALENDARS)
        throw createTooLargeError(`more than ${MAX_CALENDARS} calendars`);
    }
  } catch (error) {
    throw toArchiveError(error, 'The zip archive');
  }
  if (calendarEntries.length > 0) return calendarEntries;
  throw new ApiError(422, 'not_a_calendar', 'The zip archive contains no .ics file.');
}
