import { createNotFoundError, isId } from '@calbus/protocol';
import { type Selectable, sql } from 'kysely';
import { PREPARED_SQL_PREFIX } from './connection.ts';
import type { Database, Tables } from './database.ts';

/** Returns `id`, or throws a not-found error if it is malformed and thus unsafe in a query or a bus subject. */
export function requireValidId(resourceType: string, id: string): string {
  if (!isId(id)) throw createNotFoundError(resourceType);
  return id;
}

/** Returns the row with `id`. Throws a not-found error if there is none or its owner is not `userId`. */
export async function getOwnedRow<Table extends keyof Tables>(
  db: Database,
  table: Table,
  resourceType: string,
  userId: string,
  id: string,
): Promise<Selectable<Tables[Table]>> {
  const { rows } = await sql<Selectable<Tables[Table]>>`${PREPARED_SQL_PREFIX}
    select * from ${sql.table(table)} where id = ${requireValidId(resourceType, id)}
  `.execute(db);
  // With this condition in SQL, the planner may choose the `user_id` index and scan all of the user's rows.
  if (!rows[0] || (rows[0] as { user_id?: string }).user_id !== userId)
    throw createNotFoundError(resourceType);
  return rows[0];
}
