import { randomUUID } from 'node:crypto';
import { deleteUploads, type NewCalendarRow } from '@calbus/calendars';
import { ApiError, type Output } from '@calbus/protocol';
import type { Call, Command } from '../commands/command.ts';
import type { Context } from '../context.ts';
import { addCalendarWithJob } from './add-calendar.ts';
import { deleteCalendars } from './delete-calendars.ts';
import { runWithPendingUploads } from './pending-uploads.ts';
import { toSettingColumns } from './setting-columns.ts';
import { resolveName } from './upload-names.ts';

/** If the queue rejects a job, deletes the calendars whose jobs it admitted. */
async function addAllCalendars(
  context: Context,
  call: Call,
  rows: (NewCalendarRow & { id: string })[],
): Promise<Output<'addCalendar'>[]> {
  const additions = rows.map((row) => addCalendarWithJob(context, call, row));
  const results = await Promise.allSettled(additions);
  const addedIds = results.flatMap((result) =>
    result.status === 'fulfilled' ? result.value.calendar.id : [],
  );
  if (addedIds.length > 0 && addedIds.length < rows.length) {
    // The caller's disconnection may be the cause, so its signal must not abort the deletion.
    await deleteCalendars(context, { ...call, signal: new AbortController().signal }, addedIds);
  }
  return Promise.all(additions);
}

/** Scans the uploads before it adds a calendar, because a calendar whose only file is invalid could never sync. */
export const uploadCalendar: Command<'uploadCalendar'> = (context, call, input) => {
  const { db, threads } = context;
  const { fileName, skipDuplicates, charset } = input;
  const settingColumns = toSettingColumns(context, input);
  return runWithPendingUploads(context, call, randomUUID, async (uploads) => {
    const scannedUploads = await threads.runTask('scanUploads', call, { uploads, charset });
    const duplicateIds = skipDuplicates ? await threads.runTask('findDuplicateUploads', call, uploads) : [];
    const { added = [], skipped = [] } = Object.groupBy(scannedUploads, (_upload, index) =>
      duplicateIds[index] ? 'skipped' : 'added',
    );
    if (added.length === 0)
      throw new ApiError(409, 'calendar_exists', 'You have added this file already.', {
        calendarId: duplicateIds[0],
      });
    await deleteUploads(
      db,
      skipped.map(({ uploadId }) => uploadId),
    );

    const isNameless = !input.name && added.some(({ feedName, entry }) => !feedName && !entry);
    const defaultName =
      isNameless && fileName ? await threads.runTask('createNameFromFileName', call, fileName) : undefined;
    const rows = added.map((upload) => ({
      ...settingColumns,
      id: upload.calendarId,
      user_id: call.userId,
      upload_id: upload.uploadId,
      feed_name: upload.feedName,
      name: resolveName(upload, input.name, uploads.length) ?? defaultName,
    }));
    const items = await addAllCalendars(context, call, rows);
    const duplicateOf = duplicateIds.filter((id) => id !== undefined);
    return { ...(items[0] as Output<'addCalendar'>), items, duplicateOf };
  });
};
