import { type ColumnType, Kysely } from 'kysely';
import pg from 'pg';
import { acquireConnection } from './connection.ts';
import { PoolerSafeDialect } from './dialect.ts';
import { initializeSession } from './session.ts';
import { extractUrlSettings } from './url-options.ts';

/** The module that owns a table declares it here, by module augmentation in its `tables.ts`. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented.
export interface Tables {}

/** Read as a value and written as JSON text, because pg would convert an array to a Postgres array. */
export type JsonColumn<Value> = ColumnType<Value, string | null | undefined, string | null>;

/** The pool, or a transaction on it. */
export type Database = Kysely<Tables>;

export interface DatabaseOptions {
  maxConnections?: number;
  /** A connection is discarded if a statement has no result within this time. */
  queryTimeoutMs?: number;
}

// Every bigint that calbus stores fits a double.
const typeParsers = new pg.TypeOverrides();
typeParsers.setTypeParser(pg.types.builtins.INT8, Number);

export function openDatabase(url: string, options: DatabaseOptions = {}): Database {
  const { maxConnections = 6, queryTimeoutMs = 10_000 } = options;
  const { connectionString, settings: urlSettings } = extractUrlSettings(url);
  const settings = {
    ...urlSettings,
    // Releases the locks of a process that is suspended inside a transaction.
    idle_in_transaction_session_timeout: String(Math.ceil(Math.min(queryTimeoutMs / 2, 15_000))),
    // JIT compilation takes longer than any calbus statement.
    jit: 'off',
    // A plan that is cached while a table is small must remain efficient when it is large.
    enable_seqscan: 'off',
  };
  const pool = new pg.Pool({
    connectionString,
    application_name: 'calbus',
    types: typeParsers,
    max: maxConnections,
    keepAlive: true,
    pipeline: true,
    connectionTimeoutMillis: 10_000,
    idleTimeoutMillis: 60_000,
    query_timeout: queryTimeoutMs,
    onConnect: (client) => initializeSession(client, settings),
  });
  // A dropped connection fails its next statement, and the error is handled there.
  const ignoreError = (): void => {};
  pool.on('error', ignoreError).on('connect', (client) => client.on('error', ignoreError));
  const dialect = new PoolerSafeDialect({
    pool: { connect: () => acquireConnection(pool), end: () => pool.end(), options: pool.options },
  });
  return new Kysely<Tables>({ dialect });
}
