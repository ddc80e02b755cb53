import { randomUUID } from 'node:crypto';
import { splitIntoChunks } from '@calbus/bus';
import { deleteUploads, openUpload, storeUpload } from '@calbus/calendars';
import { ApiError, createUnavailableError, isUnavailableError } from '@calbus/protocol';
import { isZipFile, listCalendarEntries, ZIP_SIGNATURE_BYTES } from '@calbus/zip';
import type { Call, UploadedFeed } from '../commands/command.ts';
import type { Context } from '../context.ts';
import type { PendingUpload } from './scan-uploads.ts';

export type PendingUploads = [PendingUpload, ...PendingUpload[]];

function assertSizeLimit(subject: string, byteCount: number, maxBytes: number): void {
  if (byteCount > maxBytes)
    throw new ApiError(
      413,
      'too_large',
      `${subject} is larger than ${maxBytes} bytes (CALBUS_MAX_FEED_BYTES).`,
    );
}

async function* limitFeedSize(
  maxBytes: number,
  { bytes, contentLength = 0 }: UploadedFeed,
): AsyncGenerator<Uint8Array> {
  assertSizeLimit('The file', contentLength, maxBytes);
  let receivedBytes = 0;
  for await (const chunk of bytes) {
    receivedBytes += chunk.length;
    assertSizeLimit('The file', receivedBytes, maxBytes);
    yield chunk;
  }
}

/**
 * Stores the request's file, or each calendar in it if it is a zip archive, because it cannot be fetched again. Then
 * runs `enqueueJobs`, and deletes the uploads if that fails. `getCalendarId` is called once per upload.
 */
export async function runWithPendingUploads<Result>(
  { db, health, settings }: Context,
  call: Call,
  getCalendarId: () => string,
  enqueueJobs: (uploads: PendingUploads) => Promise<Result>,
): Promise<Result> {
  if (!health.isBusUp) throw createUnavailableError('bus');
  const maxBytes = settings.CALBUS_MAX_FEED_BYTES;
  const feed = call.feed as UploadedFeed;
  const uploadIds: string[] = [];

  async function storeFile(bytes: AsyncIterable<Uint8Array>): Promise<PendingUpload> {
    const upload = {
      id: randomUUID(),
      userId: call.userId,
      calendarId: getCalendarId(),
      charset: feed.charset ?? null,
    };
    uploadIds.push(upload.id);
    await storeUpload(db, upload, splitIntoChunks(bytes));
    return { uploadId: upload.id, calendarId: upload.calendarId };
  }

  async function extractCalendars(upload: PendingUpload): Promise<PendingUploads> {
    const file = await openUpload(db, upload.uploadId);
    if (!isZipFile(await file.readRange(0, ZIP_SIGNATURE_BYTES))) return [upload];
    const entries = await listCalendarEntries(file);
    const totalBytes = entries.reduce((sum, { size }) => sum + size, 0);
    assertSizeLimit("The decompressed total of the zip archive's calendars", totalBytes, maxBytes);
    const uploads: PendingUpload[] = [];
    for (const { path, baseName, readChunks } of entries) {
      call.signal.throwIfAborted();
      uploads.push({ ...(await storeFile(readChunks())), entry: { path, baseName } });
    }
    await deleteUploads(db, [upload.uploadId]);
    return uploads as PendingUploads;
  }

  try {
    return await enqueueJobs(await extractCalendars(await storeFile(limitFeedSize(maxBytes, feed))));
  } catch (error) {
    // During an outage a job may have been committed despite the error, so the uploads are left for pruning.
    if (!isUnavailableError(error)) await deleteUploads(db, uploadIds);
    throw error;
  }
}
