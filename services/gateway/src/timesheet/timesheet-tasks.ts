import type { OperationInput, Timesheet } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { buildTimesheet } from '@calbus/timesheet';
import { exportTimesheet } from '@calbus/timesheet-export';
import { MAX_REPLY_BYTES, type Reply, serializeReply } from '../commands/replies.ts';
import { adjustOccurrence } from './adjust-occurrence.ts';
import { decideReviewItems } from './decide-review-items.ts';
import { addCharge, deleteCharge, replaceCharge } from './edit-charges.ts';
import { loadTimesheetInputs } from './inputs.ts';
import { lockPeriod } from './lock-period.ts';
import { previewTimesheetRules } from './preview-rules.ts';
import { getTimesheetSettings, setTimesheetSettings } from './settings.ts';

async function getTimesheet(
  db: Database,
  userId: string,
  { format, ...query }: OperationInput<'getTimesheet'>,
): Promise<Reply<Timesheet>> {
  const { request, readOccurrences } = await loadTimesheetInputs(db, userId, query);
  const timesheet = await buildTimesheet(request, readOccurrences);
  return format === 'json'
    ? serializeReply(timesheet)
    : { download: await exportTimesheet(timesheet, format, MAX_REPLY_BYTES) };
}

export const timesheetTasks = {
  getTimesheet,
  getTimesheetSettings,
  setTimesheetSettings,
  previewTimesheetRules,
  adjustOccurrence,
  decideReviewItems,
  addCharge,
  replaceCharge,
  deleteCharge,
  lockPeriod,
};
