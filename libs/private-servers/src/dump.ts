import { join } from 'node:path';
import { findOrInstallPostgresTool } from './binaries.ts';
import { HOST, loadConnectionConfig, USER } from './connection-config.ts';
import { readDataMajorVersion } from './pg-data-dir.ts';
import { type PostgresOptions, startPostgres } from './postgres.ts';
import { runCommand } from './run-command.ts';

export const DUMP_FILENAME = 'database.dump';

async function runPostgresTool(dataDir: string, name: string, args: string[]): Promise<void> {
  const serverDir = join(dataDir, 'postgres');
  const { port, password } = loadConnectionConfig(serverDir);
  const major = readDataMajorVersion(join(serverDir, 'data'));
  const { executablePath, env } = await findOrInstallPostgresTool(name, major, console.error);
  const connectionArgs = [`--host=${HOST}`, `--port=${port}`, `--username=${USER}`, '--dbname=postgres'];
  await runCommand(executablePath, [...connectionArgs, ...args], { env: { ...env, PGPASSWORD: password } });
}

/** Dumps the database in `dataDir`, whose server must be running. */
export function writeDump(dataDir: string, dumpFile: string): Promise<void> {
  return runPostgresTool(dataDir, 'pg_dump', ['--format=custom', `--file=${dumpFile}`]);
}

/** Creates a database in `options.dataDir` from `dumpFile`, and stops its server. */
export async function restoreDump(options: PostgresOptions, dumpFile: string): Promise<void> {
  const postgres = await startPostgres(options);
  try {
    await runPostgresTool(options.dataDir, 'pg_restore', ['--single-transaction', '--no-owner', dumpFile]);
    // A dump has no statistics, and the first queries would be planned as if the tables were empty.
    await runPostgresTool(options.dataDir, 'vacuumdb', ['--analyze-only']);
  } finally {
    await postgres.stop();
  }
}
