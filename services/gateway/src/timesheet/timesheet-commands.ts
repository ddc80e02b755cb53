import { type ChargeOperationName, createNotFoundError, type TimesheetOperationName } from '@calbus/protocol';
import { requireValidId } from '@calbus/store';
import type { Commands } from '../commands/command.ts';
import { createPage, parsePositionCursor } from '../commands/paging.ts';
import { addNewId } from '../idempotency/add-new-id.ts';
import { listAdjustmentsBefore } from './storage/adjustments.ts';
import { listLocksBefore } from './storage/locks.ts';
import { deleteManualEntry, insertManualEntry, updateManualEntry } from './storage/manual-entries.ts';
import { runTimesheetWrite } from './storage/revisions.ts';
import { unlockPeriod } from './unlock-period.ts';

export const timesheetCommands: Commands<TimesheetOperationName | ChargeOperationName> = {
  getTimesheet: ({ threads }, call, input) => threads.runTask('getTimesheet', call, input),

  getTimesheetSettings: ({ threads }, call) => threads.runTask('getTimesheetSettings', call, undefined),

  setTimesheetSettings: ({ threads }, call, input) => threads.runTask('setTimesheetSettings', call, input),

  previewTimesheetRules: ({ threads }, call, input) => threads.runTask('previewTimesheetRules', call, input),

  adjustOccurrence: ({ threads }, call, input) => threads.runTask('adjustOccurrence', call, input),

  async listAdjustments({ db }, { userId }, { limit, cursor }) {
    const position = cursor ? parsePositionCursor(cursor) : undefined;
    const rows = await listAdjustmentsBefore(db, userId, position, limit + 1);
    return createPage(rows, limit, ({ adjusted }) => adjusted);
  },

  async decideReviewItem({ threads }, call, { id, decision }) {
    await threads.runTask('decideReviewItems', call, { ids: [id], decision });
    return { id, decision };
  },

  reopenReviewItem: ({ threads }, call, { id }) =>
    threads.runTask('decideReviewItems', call, { ids: [id], decision: null }),

  decideReviewItems: ({ threads }, call, input) => threads.runTask('decideReviewItems', call, input),

  addManualEntry: async ({ db }, { userId }, entry) => ({
    entry: await runTimesheetWrite(db, userId, (trx) => insertManualEntry(trx, userId, entry)),
  }),

  replaceManualEntry: ({ db }, { userId }, { entryId, ...fields }) =>
    runTimesheetWrite(db, userId, async (trx) => {
      const entry = { id: requireValidId('entry', entryId), ...fields };
      if (await updateManualEntry(trx, userId, entry)) return { entry };
      throw createNotFoundError('entry');
    }),

  deleteManualEntry: ({ db }, { userId }, { entryId }) =>
    runTimesheetWrite(db, userId, async (trx) => {
      if (await deleteManualEntry(trx, userId, requireValidId('entry', entryId))) return null;
      throw createNotFoundError('entry');
    }),

  addCharge: ({ threads }, call, input) => threads.runTask('addCharge', call, addNewId(input, call)),

  replaceCharge: ({ threads }, call, input) => threads.runTask('replaceCharge', call, input),

  deleteCharge: ({ threads }, call, input) => threads.runTask('deleteCharge', call, input),

  lockPeriod: ({ threads }, call, input) => threads.runTask('lockPeriod', call, input),

  async listLocks({ db }, { userId }, { limit, cursor }) {
    const position = cursor ? parsePositionCursor(cursor) : undefined;
    const rows = await listLocksBefore(db, userId, position, limit + 1);
    return createPage(rows, limit, ({ lock }) => lock);
  },

  unlockPeriod: ({ db }, { userId }, { lockId }) => unlockPeriod(db, userId, requireValidId('lock', lockId)),
};
