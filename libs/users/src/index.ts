export * from './admins.ts';
export * from './change-counter.ts';
export * from './credentials.ts';
export * from './secrets.ts';
export * from './sessions.ts';
export type * from './tables.ts';
export * from './tokens.ts';
export * from './users.ts';
