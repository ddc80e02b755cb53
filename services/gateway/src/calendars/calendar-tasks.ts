import { findDuplicateUploads } from '@calbus/calendars';
import { listArchive } from '@calbus/history';
import type { OperationInput } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { serializeReply } from '../commands/replies.ts';
import { scanUploads } from './scan-uploads.ts';
import { createNameFromFileName } from './upload-names.ts';

export const calendarTasks = {
  createNameFromFileName,
  findDuplicateUploads,
  scanUploads,

  listArchive: async (db: Database, userId: string, input: OperationInput<'listArchive'>) =>
    serializeReply(await listArchive(db, userId, input)),
};
