import { randomBytes, randomInt } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '@calbus/runtime/setup-error';

/** Persisted in the server's directory, so that its URL is stable across restarts. */
export interface ConnectionConfig {
  port: number;
  password: string;
}

export const HOST = '127.0.0.1';
export const USER = 'calbus';

export function loadConnectionConfig(serverDir: string): ConnectionConfig {
  const file = join(serverDir, 'access.json');
  if (!existsSync(file))
    return saveConnectionConfig(serverDir, {
      port: getRandomPort(),
      password: randomBytes(24).toString('hex'),
    });
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    // The JSON.parse error is discarded, because its message could contain the password.
    throw new SetupError(`${file} is unreadable or corrupt. Restore it from a backup.`);
  }
}

export function reassignPort(serverDir: string, config: ConnectionConfig): ConnectionConfig {
  return saveConnectionConfig(serverDir, { ...config, port: getRandomPort() });
}

/** Stays below the ephemeral port range, so that no outgoing connection binds the port between two starts. */
function getRandomPort(): number {
  return randomInt(15_000, 32_000);
}

export function saveConnectionConfig(serverDir: string, config: ConnectionConfig): ConnectionConfig {
  const file = join(serverDir, 'access.json');
  writeFileSync(`${file}.new`, JSON.stringify(config), { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
  return config;
}
