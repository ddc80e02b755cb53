export { prepared } from './connection.ts';
export type * from './core-tables.ts';
export * from './database.ts';
export type * from './history-tables.ts';
export * from './keeps-past.ts';
export * from './migrate.ts';
export * from './timesheet-edits.ts';
export * from './timesheet-locks.ts';
export * from './timesheet-settings.ts';
