export { findOrInstallNats } from './binaries.ts';
export { killOnParentExit } from './kill-on-parent-exit.ts';
export { lockDataDir } from './lock.ts';
export { startNats } from './nats.ts';
export { getPrivatePostgresUrl, type PostgresOptions, runPostgresTool, startPostgres } from './postgres.ts';
export type { PrivateServer, ServerOptions } from './server.ts';
