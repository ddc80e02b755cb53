import { randomBytes } from 'node:crypto';
import { type Database, openDatabase, runMigrations } from '@calbus/store';
import pg from 'pg';

export interface TestDatabase {
  url: string;
  /** A connection pool that connects on first use. */
  db: Database;
  /** Closes the pool and drops the database. */
  drop(): Promise<void>;
}

export interface CreateDatabaseOptions {
  /** If false, the database is empty. Defaults to true. */
  migrated?: boolean;
  /** Defaults to the Postgres server that the test run shares. */
  serverUrl?: string;
}

const TEMPLATE_NAME = 'calbus_template';

/** Creates a new database as a clone of a template that is migrated once per server. */
export async function createDatabase(options: CreateDatabaseOptions = {}): Promise<TestDatabase> {
  const { migrated = true, serverUrl = process.env.TESTKIT_POSTGRES_URL } = options;
  if (!serverUrl)
    throw new Error('Outside Vitest, createDatabase requires options.serverUrl. Use startTestPostgres().');
  const databaseName = `test_${randomBytes(8).toString('hex')}`;
  await runWithAdminClient(serverUrl, async (adminClient) => {
    if (migrated) await ensureTemplate(adminClient, serverUrl);
    await adminClient.query(
      `create database ${databaseName} template ${migrated ? TEMPLATE_NAME : 'template0'}`,
    );
  });
  const url = getDatabaseUrl(serverUrl, databaseName);
  const db = openDatabase(url);
  async function drop(): Promise<void> {
    await db.destroy();
    await runWithAdminClient(serverUrl as string, (adminClient) =>
      adminClient.query(`drop database if exists ${databaseName} with (force)`),
    );
  }
  return { url, db, drop };
}

/** Creates the template on first use, so that a broken migration fails only the tests that use a database. */
async function ensureTemplate(adminClient: pg.Client, serverUrl: string): Promise<void> {
  await adminClient.query('select pg_advisory_lock(1)');
  const { rowCount } = await adminClient.query('select from pg_database where datname = $1', [TEMPLATE_NAME]);
  if (rowCount === 0) {
    await adminClient.query('drop database if exists migrating_template with (force)');
    await adminClient.query('create database migrating_template');
    await runMigrations(getDatabaseUrl(serverUrl, 'migrating_template'));
    await adminClient.query(`alter database migrating_template rename to ${TEMPLATE_NAME}`);
  }
  await adminClient.query('select pg_advisory_unlock(1)');
}

async function runWithAdminClient(
  serverUrl: string,
  callback: (adminClient: pg.Client) => Promise<unknown>,
): Promise<void> {
  const adminClient = new pg.Client(serverUrl);
  await adminClient.connect();
  await callback(adminClient).finally(() => adminClient.end());
}

function getDatabaseUrl(serverUrl: string, databaseName: string): string {
  return Object.assign(new URL(serverUrl), { pathname: databaseName }).href;
}
