import { openUpload } from '@calbus/calendars';
import { FeedError, FeedScanner } from '@calbus/ical';
import { ApiError } from '@calbus/protocol';
import type { Database } from '@calbus/store';

/** A stored calendar file that no job references yet. */
export interface PendingUpload {
  uploadId: string;
  calendarId: string;
  /** Defined if it was extracted from a zip archive. */
  entry?: { path: string; baseName: string };
}

export interface ScannedUpload extends PendingUpload {
  /** X-WR-CALNAME. */
  feedName: string | null;
}

/**
 * Checks the structure of each upload without parsing its events. Throws 422 for the first that a parser would
 * reject. `charset` is the calendar's setting.
 */
export async function scanUploads(
  db: Database,
  _userId: string,
  { uploads, charset }: { uploads: PendingUpload[]; charset: string | null | undefined },
): Promise<ScannedUpload[]> {
  const scannedUploads: ScannedUpload[] = [];
  for (const upload of uploads) {
    const file = await openUpload(db, upload.uploadId);
    const scanner = new FeedScanner({ charset: charset ?? file.charset, onEvent() {} });
    try {
      for await (const chunk of file.readChunks()) scanner.push(chunk);
      scannedUploads.push({ ...upload, feedName: scanner.end().name });
    } catch (error) {
      if (!(error instanceof FeedError)) throw error;
      const location = upload.entry ? `"${upload.entry.path}" in the zip archive: ` : '';
      throw new ApiError(422, error.code, location + error.message);
    }
  }
  return scannedUploads;
}
