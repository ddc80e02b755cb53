import pg from 'pg';
import type { SessionSettings } from './url-options.ts';

/** For each connection through a pooler, the statement that applies the settings to the current transaction. */
const localSettingsSqlByClient = new WeakMap<pg.ClientBase, string>();

function buildSettingsSql(settings: SessionSettings, scope: 'session' | 'transaction'): string {
  const calls = Object.entries(settings).map(
    ([name, value]) =>
      `set_config(${pg.escapeLiteral(name)}, ${pg.escapeLiteral(value)}, ${scope === 'transaction'})`,
  );
  return `select ${calls.join()}`;
}

/**
 * Applies `settings` to the session of a new connection, unless the connection is to a pooler, whose sessions
 * other clients share. A pooler announces a process ID of its own at startup, which differs from the backend's.
 */
export async function initializeSession(client: pg.ClientBase, settings: SessionSettings): Promise<void> {
  const { processID } = client as pg.ClientBase & { processID: number | null };
  const { rowCount } = await client.query(
    `${buildSettingsSql(settings, 'session')} where pg_backend_pid() = $1`,
    [processID],
  );
  if (rowCount === 0) localSettingsSqlByClient.set(client, buildSettingsSql(settings, 'transaction'));
}

/** Returns the statement that must start each transaction of `client`, or undefined if it has its own session. */
export function getLocalSettingsSql(client: pg.ClientBase): string | undefined {
  return localSettingsSqlByClient.get(client);
}
