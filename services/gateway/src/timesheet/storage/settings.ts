import { randomUUID } from 'node:crypto';
import { TimesheetSettings } from '@calbus/protocol';
import type { Database } from '@calbus/store';

const formatEtag = (versionId = 'default'): string => `"${versionId}"`;

/** Adds the defaults of missing keys. Stored values are not validated, so an invalid one cannot fail a read. */
export async function readTimesheetSettings(
  db: Database,
  userId: string,
): Promise<TimesheetSettings & { etag: string }> {
  const row = await db
    .selectFrom('timesheet_settings')
    .select(['settings', 'version_id'])
    .where('user_id', '=', userId)
    .executeTakeFirst();
  return { ...TimesheetSettings.parse({}), ...row?.settings, etag: formatEtag(row?.version_id) };
}

/** Returns the new ETag. It changes even if `settings` do not, so only one write per ETag can succeed. */
export async function saveTimesheetSettings(
  trx: Database,
  userId: string,
  settings: TimesheetSettings,
): Promise<string> {
  const columns = { settings: JSON.stringify(settings), version_id: randomUUID() };
  await trx
    .insertInto('timesheet_settings')
    .values({ user_id: userId, ...columns })
    .onConflict((conflict) => conflict.column('user_id').doUpdateSet(columns))
    .execute();
  return formatEtag(columns.version_id);
}
