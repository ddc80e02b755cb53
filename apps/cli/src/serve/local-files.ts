import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The file in the data directory from which client commands read the URL and token of a running `calbus up`. */
export const LOCAL_SERVER_FILE = 'server.json';

export interface LocalServer {
  url: string;
  token: string;
}

function writePrivateFile(directory: string, name: string, text: string): void {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  writeFileSync(join(directory, name), text, { mode: 0o600, flush: true });
}

export const SECRET_FILES = ['admin-token', 'secret'] as const;
type SecretFile = (typeof SECRET_FILES)[number];

export function readSecret(dataDir: string, name: SecretFile): string | undefined {
  const file = join(dataDir, name);
  return (existsSync(file) && readFileSync(file, 'utf8').trim()) || undefined;
}

export function writeSecret(directory: string, name: SecretFile, secret: string): void {
  writePrivateFile(directory, name, `${secret}\n`);
}

/** Returns `configuredValue`, or the secret in the file `name`, or else a new secret, which `save` writes. */
export function readOrGenerateSecret(
  dataDir: string,
  name: SecretFile,
  configuredValue: string | undefined,
): { value: string; save?(): void } {
  const storedSecret = configuredValue ?? readSecret(dataDir, name);
  if (storedSecret) return { value: storedSecret };
  const value = randomBytes(32).toString('hex');
  return { value, save: () => writeSecret(dataDir, name, value) };
}

/** Writes LOCAL_SERVER_FILE, and returns a function that deletes it. */
export function writeLocalServerFile(dataDir: string, server: LocalServer): () => void {
  writePrivateFile(dataDir, LOCAL_SERVER_FILE, JSON.stringify(server));
  return () => rmSync(join(dataDir, LOCAL_SERVER_FILE), { force: true });
}
