import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Client, createClient } from '@calbus/client';
import { getDefaultDataDir } from '@calbus/runtime/data-dir';
import { LOCAL_SERVER_FILE, type LocalServer } from '../serve/local-files.ts';
import { fetchWithNodeHttp } from './node-http-fetch.ts';

export interface CommonOptions {
  server?: string;
  token?: string;
  json?: boolean;
}

/** Returns the server recorded by a running `calbus up`, or else the one that the environment configures. */
function getLocalServer(): Partial<LocalServer> & { url: string } {
  const { CALBUS_DATA_DIR, CALBUS_PORT, CALBUS_ADMIN_TOKEN } = process.env;
  const file = join(CALBUS_DATA_DIR || getDefaultDataDir(), LOCAL_SERVER_FILE);
  if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8'));
  return { url: `http://127.0.0.1:${CALBUS_PORT || 8420}`, token: CALBUS_ADMIN_TOKEN };
}

export function resolveServer(options: CommonOptions): { server: string; token: string } {
  const localServer = getLocalServer();
  const server = options.server || localServer.url;
  if (!/^https?:$/.test(URL.parse(server)?.protocol ?? ''))
    throw new Error('--server must be an http or https URL, such as https://calbus.example.com.');
  // The local token is sent only to the origin of the local server.
  const token =
    options.token?.trim() ||
    (new URL(server).origin === URL.parse(localServer.url)?.origin && localServer.token);
  if (token) return { server, token };
  throw new Error(
    options.server
      ? 'The server in --server needs a token. Pass --token, or set CALBUS_TOKEN.'
      : 'No local calbus server is running. Start one with `calbus up`, or pass --server and --token.',
  );
}

export function createCliClient(options: CommonOptions): Client {
  return createClient({ ...resolveServer(options), fetch: fetchWithNodeHttp });
}
