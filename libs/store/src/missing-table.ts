const UNDEFINED_TABLE = '42P01';

/** An error handler for a query that may run before the migration that creates its table. */
export function ignoreMissingTable(error: { code?: string }): { rows: never[] } {
  if (error.code === UNDEFINED_TABLE) return { rows: [] };
  throw error;
}
