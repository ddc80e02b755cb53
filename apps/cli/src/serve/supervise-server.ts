import { setTimeout as sleep } from 'node:timers/promises';
import type { PrivateServer } from '@calbus/private-servers';
import type { ServiceLifecycle } from './service-lifecycle.ts';

const RESTART_DELAY_MS = 1000;

/** Starts a private server, restarts it whenever it exits before shutdown, and returns its URL. */
export async function superviseServer(
  name: string,
  startServer: () => Promise<PrivateServer>,
  lifecycle: ServiceLifecycle,
): Promise<string> {
  let server = await startServer();
  lifecycle.addCleanupHook(() => server.stop());

  async function restartOnExit(): Promise<void> {
    for (await server.exited; !lifecycle.isStopping; await server.exited) {
      console.error(`The private ${name} exited (see ${server.logFile}). Restarting it.`);
      await sleep(RESTART_DELAY_MS);
      try {
        server = await startServer();
      } catch (error) {
        console.error((error as Error).message);
      }
    }
  }

  void restartOnExit();
  return server.url;
}
