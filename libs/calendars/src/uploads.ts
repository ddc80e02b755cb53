import { ApiError } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';

export interface Upload {
  id: string;
  userId: string;
  calendarId: string;
  charset: string | null;
}

export async function storeUpload(
  db: Database,
  upload: Upload,
  chunks: AsyncIterable<Buffer>,
): Promise<void> {
  const { id: upload_id, userId: user_id, calendarId: calendar_id, charset } = upload;
  let chunkIndex = 0;
  for await (const bytes of chunks) {
    await db
      .insertInto('upload_chunks')
      .values({ upload_id, user_id, calendar_id, charset, number: chunkIndex++, bytes })
      .execute();
  }
}

export interface StoredUpload {
  charset: string | null;
  size: number;
  readChunks(): AsyncGenerator<Uint8Array>;
  /** Returns fewer than `length` bytes only at the end of the upload. */
  readRange(offset: number, length: number): Promise<Uint8Array>;
}

export const createUploadGoneError = (): ApiError =>
  new ApiError(410, 'upload_gone', 'The file is no longer stored. Upload it again.');

/** Throws `upload_gone` if no upload has `uploadId`. */
export async function openUpload(db: Database, uploadId: string): Promise<StoredUpload> {
  const chunkQuery = db.selectFrom('upload_chunks').where('upload_id', '=', uploadId);
  const chunks = await chunkQuery
    .select(['number', 'charset', sql<number>`length(bytes)`.as('size')])
    .orderBy('number')
    .execute();
  if (!chunks[0]) throw createUploadGoneError();
  const size = chunks.reduce((sum, chunk) => sum + chunk.size, 0);

  async function* readSlices(offset: number, length: number): AsyncGenerator<Buffer> {
    let chunkOffset = 0;
    for (const chunk of chunks) {
      const start = Math.max(offset - chunkOffset, 0);
      const end = Math.min(offset + length - chunkOffset, chunk.size);
      chunkOffset += chunk.size;
      if (start >= end) continue;
      const { slice } = await chunkQuery
        .select(sql<Buffer>`substr(bytes, ${start + 1}, ${end - start})`.as('slice'))
        .where('number', '=', chunk.number)
        .executeTakeFirstOrThrow(createUploadGoneError);
      yield slice;
    }
  }

  return {
    charset: chunks[0].charset,
    size,
    readChunks: () => readSlices(0, size),
    readRange: async (offset, length) => Buffer.concat(await Array.fromAsync(readSlices(offset, length))),
  };
}

export async function deleteUploads(db: Database, uploadIds: string[]): Promise<void> {
  if (uploadIds.length > 0)
    await db.deleteFrom('upload_chunks').where('upload_id', 'in', uploadIds).execute();
}

/** Deletes chunks older than an hour that no calendar or job references, e.g. after a gateway crash mid-upload. */
export async function pruneUploads(db: Database): Promise<void> {
  await sql`
    delete from upload_chunks u
    where created_at < now() - interval '1 hour'
      and not exists (select from calendars c where c.id = u.calendar_id and c.upload_id = u.upload_id)
      and not exists (select from jobs j where j.calendar_id = u.calendar_id and j.upload_id = u.upload_id)
  `.execute(db);
}
