import { createHash } from 'node:crypto';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import { openUpload, type StoredUpload } from './uploads.ts';

interface UploadRef {
  uploadId: string;
  calendarId: string;
}

async function hashUpload({ readChunks }: StoredUpload): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of readChunks()) hash.update(chunk);
  return hash.digest('base64url');
}

/**
 * Returns, for each of `uploads`, the ID of a calendar whose file has the same bytes, or undefined. That is one of
 * the user's calendars, or that of an earlier element. Only stored files of an equal size are read.
 */
export async function findDuplicateUploads(
  db: Database,
  userId: string,
  uploads: UploadRef[],
): Promise<(string | undefined)[]> {
  const files: (StoredUpload & UploadRef)[] = [];
  for (const upload of uploads) files.push({ ...upload, ...(await openUpload(db, upload.uploadId)) });
  const { rows: candidates } = await sql<UploadRef>`
    select upload_id as "uploadId", id as "calendarId" from calendars c
    where user_id = ${userId} and upload_id is not null
      and (select sum(length(bytes)) from upload_chunks where upload_id = c.upload_id)
        = any(${files.map(({ size }) => size)}::bigint[])
    order by position desc
  `.execute(db);

  const calendarIdsByHash = new Map<string, string>();
  for (const { uploadId, calendarId } of candidates)
    calendarIdsByHash.set(await hashUpload(await openUpload(db, uploadId)), calendarId);
  const duplicateIds: (string | undefined)[] = [];
  for (const file of files) {
    const calendarId = calendarIdsByHash.getOrInsert(await hashUpload(file), file.calendarId);
    duplicateIds.push(calendarId === file.calendarId ? undefined : calendarId);
  }
  return duplicateIds;
}
