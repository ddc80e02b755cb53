import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type PrivateServer, startNats, startPostgres } from '@calbus/private-servers';
import { createTempDir } from './temp-dir.ts';

/** A real server with a temporary data directory. It keeps its URL across restarts. */
export interface TestServer {
  readonly url: string;
  readonly pid: number;
  /** Sends SIGKILL. The data directory is preserved. */
  kill(): Promise<void>;
  /** Kills the server if it is running, then starts it again. */
  restart(): Promise<void>;
  /** Sends SIGSTOP to the server and its child processes. Returns a function that sends SIGCONT. */
  pause(): () => void;
  /** Stops the server and removes its data directory. */
  stop(): Promise<void>;
}

export interface TestNats extends TestServer {
  dataDir: string;
  /** Kills the server and restarts it without streams, to simulate disk loss. */
  restartWithoutData(): Promise<void>;
}

export async function startTestNats(): Promise<TestNats> {
  const { server, dataDir } = await startTemporaryServer((dataDir) => startNats({ dataDir }));
  async function restartWithoutData(): Promise<void> {
    await server.kill();
    rmSync(join(dataDir, 'nats', 'jetstream'), { recursive: true, force: true });
    await server.restart();
  }
  return Object.assign(server, { dataDir, restartWithoutData });
}

/** Starts an empty Postgres, for fault injection or benchmarks. Other tests use `createDatabase`. */
export async function startTestPostgres({ durable = false } = {}): Promise<TestServer> {
  return (await startTemporaryServer((dataDir) => startPostgres({ dataDir, durable }))).server;
}

async function startTemporaryServer(
  startServer: (dataDir: string) => Promise<PrivateServer>,
): Promise<{ server: TestServer; dataDir: string }> {
  const tempDir = createTempDir();
  let currentServer = await startServer(tempDir.path);
  const server: TestServer = {
    get url() {
      return currentServer.url;
    },
    get pid() {
      return currentServer.pid;
    },
    kill: () => currentServer.stop('SIGKILL'),
    async restart() {
      await server.kill();
      currentServer = await startServer(tempDir.path);
    },
    pause() {
      const pid = String(currentServer.pid);
      const sendSignal = (signal: string): void => {
        process.kill(Number(pid), `SIG${signal}`);
        spawnSync('pkill', [`-${signal}`, '-P', pid]);
      };
      sendSignal('STOP');
      return () => sendSignal('CONT');
    },
    async stop() {
      await currentServer.stop();
      tempDir.remove();
    },
  };
  return { server, dataDir: tempDir.path };
}
