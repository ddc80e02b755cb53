import { findCalendarsByUrl, hasFeedSource, toStoredFeedSource } from '@calbus/calendars';
import { assertNotSuperseded } from '@calbus/jobs';
import { createInvalidRequestError, createNotFoundError } from '@calbus/protocol';
import { requireValidId } from '@calbus/store';
import type { Command } from '../commands/command.ts';
import type { Context } from '../context.ts';
import { requestSync } from '../jobs/request-sync.ts';
import { findRefusedUploadJob } from './refused-upload.ts';

async function getCalendarIdByUrl(context: Context, userId: string, url: string): Promise<string> {
  const source = toStoredFeedSource(context.keyring, userId, url);
  const calendars = await findCalendarsByUrl(context.db, [source]);
  const calendar =
    calendars.length > 1 ? calendars.find((candidate) => hasFeedSource(candidate, source)) : calendars[0];
  if (calendar) return calendar.id;
  if (calendars.length === 0) throw createNotFoundError('calendar');
  throw createInvalidRequestError(
    'url: matches several calendars with different accounts. Specify `calendarId`.',
  );
}

export const refreshCalendar: Command<'refreshCalendar'> = async (
  context,
  call,
  { calendarId, url, ...options },
) => {
  const resolvedId = calendarId ?? (url && (await getCalendarIdByUrl(context, call.userId, url)));
  if (resolvedId === undefined) throw createInvalidRequestError('Either `calendarId` or `url` is required.');
  const validId = requireValidId('calendar', resolvedId);
  const refusedJob = options.acceptEmpty && (await findRefusedUploadJob(context.db, call.userId, validId));
  const job = await requestSync(context, call, {
    calendarId: validId,
    ...options,
    ...(refusedJob && {
      uploadId: refusedJob.upload_id,
      onAdmit: (trx) => assertNotSuperseded(trx, refusedJob),
    }),
  });
  return { job };
};
