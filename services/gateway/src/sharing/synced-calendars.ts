import { ApiError } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';

/** Maps those of `calendarIds` that exist and belong to `userId` to whether they have ever synced. */
export async function loadSyncStates(
  db: Database,
  userId: string,
  calendarIds: string[],
): Promise<Map<string, boolean>> {
  const rows = await db
    .selectFrom('calendars')
    .select(['id', 'last_success_at'])
    .where('user_id', '=', userId)
    .where(sql<boolean>`id = any(${calendarIds}::uuid[])`)
    .execute();
  return new Map(rows.map((row) => [row.id, row.last_success_at !== null]));
}

/** Subscribers see this error, so it names no calendar. */
export function createUnknownTimeError(): ApiError {
  const message = 'The busy times are unknown, because a calendar is missing or has not synced.';
  return new ApiError(409, 'stale_calendar', message, { calendarIds: [] });
}

/**
 * Throws 409 unless `calendarIds` is not empty and each calendar has synced. Call it after reading their events,
 * because a calendar that is deleted during the read yields none.
 */
export async function assertCalendarsSynced(
  db: Database,
  userId: string,
  calendarIds: string[],
): Promise<void> {
  const syncStates = await loadSyncStates(db, userId, calendarIds);
  if (calendarIds.length === 0 || !calendarIds.every((id) => syncStates.get(id)))
    throw createUnknownTimeError();
}
