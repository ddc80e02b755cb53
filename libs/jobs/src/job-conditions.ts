import { sql } from 'kysely';

/** Equals `ended_at is null`, but matches no partial index, so a lookup by ID cannot be planned as a backlog scan. */
export const IS_UNFINISHED_SQL = sql.raw('num_nulls(ended_at) = 1');
