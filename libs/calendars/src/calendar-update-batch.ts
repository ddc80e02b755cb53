import { buildBulkUpdate, type Database } from '@calbus/store';
import { lockChangeCounters } from '@calbus/users';
import type { RawBuilder } from 'kysely';
import { insertHealthChange } from './health-changes.ts';
import { applySyncOutcome, type SyncOutcome } from './sync-outcome.ts';
import type { CalendarRow } from './tables.ts';
import { deleteUploads } from './uploads.ts';

/** A retry cannot succeed after these errors, so the job's upload is not kept for one. */
const INVALID_FILE_CODES = new Set(['not_a_calendar', 'truncated', 'too_large']);

/** Accumulates sync outcomes for calendars whose rows the caller has locked, so that one statement saves them. */
export class CalendarUpdateBatch {
  readonly #originalRows: CalendarRow[];
  readonly #updatedRows: Map<string, CalendarRow>;
  readonly #changedColumns = new Set<keyof CalendarRow>();
  readonly #obsoleteUploadIds: string[] = [];

  constructor(lockedRows: CalendarRow[]) {
    this.#originalRows = lockedRows;
    this.#updatedRows = new Map(lockedRows.map((row) => [row.id, { ...row }]));
  }

  /** Returns the updated row. */
  addOutcome(calendarId: string, outcome: SyncOutcome, jobUploadId: string | null, now: Date): CalendarRow {
    const calendar = this.#updatedRows.get(calendarId) as CalendarRow;
    for (const column of applySyncOutcome(calendar, outcome, jobUploadId, now))
      this.#changedColumns.add(column);
    if (jobUploadId && outcome.state === 'failed' && INVALID_FILE_CODES.has(outcome.error.code))
      this.#obsoleteUploadIds.push(jobUploadId);
    return calendar;
  }

  buildUpdate(): RawBuilder<unknown> {
    return buildBulkUpdate('calendars', [...this.#changedColumns].sort(), [...this.#updatedRows.values()]);
  }

  /** Deletes obsolete uploads and records health changes. Returns the IDs of the calendars whose health changed. */
  async saveRelatedRows(trx: Database): Promise<Set<string>> {
    const healthChangedIds = new Set<string>();
    for (const original of this.#originalRows) {
      const updated = this.#updatedRows.get(original.id) as CalendarRow;
      if (original.upload_id && original.upload_id !== updated.upload_id)
        this.#obsoleteUploadIds.push(original.upload_id);
      if (original.failures > 0 === updated.failures > 0) continue;
      // Users are locked in one order, including those whose change counter the caller increments later.
      if (healthChangedIds.size === 0)
        await lockChangeCounters(
          trx,
          this.#originalRows.map(({ user_id }) => user_id),
        );
      await insertHealthChange(trx, updated);
      healthChangedIds.add(updated.id);
    }
    await deleteUploads(trx, this.#obsoleteUploadIds);
    return healthChangedIds;
  }
}
