import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { SetupError } from '@calbus/runtime/setup-error';
import { type ConnectionConfig, loadConnectionConfig, reassignPort } from './connection-config.ts';
import { killOnParentExit } from './parent-exit.ts';
import { getLastLines } from './run-command.ts';

export interface ServerOptions {
  /** The parent of the server's directory. Starting a server terminates any earlier one on the same directory. */
  dataDir: string;
  /** Called before a slow step, such as a download. Defaults to `console.error`. */
  onNotice?: (message: string) => void;
}

export interface PrivateServer {
  /** Contains the password. */
  url: string;
  pid: number;
  logFile: string;
  /**
   * Sends `signal` and waits for the exit. The default, SIGINT, makes both servers disconnect clients, flush
   * their data and exit.
   */
  stop(signal?: NodeJS.Signals): Promise<void>;
  /** Resolves when the server process exits, for any reason. */
  exited: Promise<{ code: number | null; signal: NodeJS.Signals | null }>;
}

export interface LaunchSpec {
  executablePath: string;
  args: string[];
  options: SpawnOptions;
  /** Inherited by the server as file descriptor 3. */
  directoryFd?: number;
  url: string;
  /** The log text that signals readiness. A port probe could succeed against an unrelated process on the port. */
  readyLine: string;
}

const MAX_PORT_ATTEMPTS = 10;
const STOP_TIMEOUT_MS = 20_000;

export function ensureServerDir(dataDir: string, name: string): string {
  const serverDir = resolve(dataDir, name);
  mkdirSync(serverDir, { recursive: true, mode: 0o700 });
  // A directory restored from a backup may have broader permissions.
  chmodSync(serverDir, 0o700);
  return serverDir;
}

/** Starts a server on its saved port, or on a new random port if that address is in use. */
export async function startServer(
  serverDir: string,
  createLaunchSpec: (config: ConnectionConfig) => LaunchSpec,
): Promise<PrivateServer> {
  const logFile = join(serverDir, 'server.log');
  let config = loadConnectionConfig(serverDir);
  for (let attempt = 1; ; attempt++) {
    const launchSpec = createLaunchSpec(config);
    const server = await spawnServer(launchSpec, logFile);
    if (await waitUntilReady(server, launchSpec.readyLine)) return server;
    const log = readFileSync(logFile, 'utf8');
    if (attempt === MAX_PORT_ATTEMPTS || !/address (already )?in use/i.test(log)) {
      throw new SetupError(
        `${launchSpec.executablePath} did not start. Last lines of ${logFile}:\n${getLastLines(log)}`,
      );
    }
    config = reassignPort(serverDir, config);
  }
}

async function spawnServer(launchSpec: LaunchSpec, logFile: string): Promise<PrivateServer> {
  if (existsSync(logFile)) renameSync(logFile, `${logFile}.previous`);
  const logFd = openSync(logFile, 'a', 0o600);
  // Detached, so that Ctrl-C signals only this process and the services can drain before the servers stop.
  const child = spawn(launchSpec.executablePath, launchSpec.args, {
    ...launchSpec.options,
    detached: true,
    stdio: ['ignore', logFd, logFd, launchSpec.directoryFd ?? 'ignore'],
  });
  closeSync(logFd);
  await once(child, 'spawn');
  killOnParentExit(child, 'INT');
  const exited = once(child, 'exit').then(([code, signal]) => ({ code, signal }));

  async function stop(signal: NodeJS.Signals = 'SIGINT'): Promise<void> {
    child.kill(signal);
    child.kill('SIGCONT');
    const killTimer = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    await exited;
    clearTimeout(killTimer);
  }

  return { url: launchSpec.url, pid: child.pid as number, logFile, stop, exited };
}

/**
 * Returns false if the server exits before it logs `readyLine`. There is no timeout, because the duration of
 * crash recovery is unbounded.
 */
async function waitUntilReady(server: PrivateServer, readyLine: string): Promise<boolean> {
  let hasExited = false;
  void server.exited.then(() => {
    hasExited = true;
  });
  while (!hasExited) {
    if (readFileSync(server.logFile, 'utf8').includes(readyLine)) return true;
    await delay(10);
  }
  return false;
}
