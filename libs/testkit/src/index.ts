export * from './database.ts';
export * from './servers.ts';
export * from './temp-dir.ts';
export * from './wait-for.ts';
