import { posix } from 'node:path';
import { foldCase } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import type { ScannedUpload } from './scan-uploads.ts';

const MAX_BASE_NAME_LENGTH = 255;

/** Returns the calendar's `name` setting. With several calendars, `requestedName` is a prefix that keeps them distinct. */
export function resolveName(
  { feedName, entry }: ScannedUpload,
  requestedName: string | null | undefined,
  calendarCount: number,
): string | undefined {
  if (!requestedName) return feedName ? undefined : entry?.baseName;
  return calendarCount > 1 ? `${requestedName}: ${feedName || entry?.baseName}` : requestedName;
}

/** Returns `fileName` without its extension, and with a number if one of the user's calendars has that name. */
export async function createNameFromFileName(
  db: Database,
  userId: string,
  fileName: string,
): Promise<string | undefined> {
  const baseName = posix
    .parse(fileName)
    .name.slice(0, MAX_BASE_NAME_LENGTH)
    .replace(/[\p{Cc}\p{Cs}]/gu, ' ')
    .trim();
  if (!baseName) return undefined;
  const rows = await db
    .selectFrom('calendars')
    .select(sql<string>`coalesce(name, feed_name, '')`.as('name'))
    .where('user_id', '=', userId)
    .execute();
  // A timesheet rule matches a calendar's name without regard to case.
  const usedNames = new Set(rows.map(({ name }) => foldCase(name)));
  let name = baseName;
  for (let number = 2; usedNames.has(foldCase(name)); number++) name = `${baseName} (${number})`;
  return name;
}
