import { once } from 'node:events';
import type { Job } from '@calbus/protocol';
import { WebSocket } from 'ws';
import { type WaitOptions, waitUntil } from './wait-until.ts';

// biome-ignore lint/suspicious/noExplicitAny: tests assert the structure of server responses at run time
export type Json = any;

export interface RpcSocket {
  /** The underlying socket, for sending malformed messages or pausing reads. */
  webSocket: WebSocket;
  /** All received messages in order, including responses. */
  messages: Json[];
  /** Resolves to `result`. An error response rejects with an Error that has its `code` and `data`. */
  call(method: string, params?: unknown): Promise<Json>;
  /** Returns the `params` of each `method` notification received so far. */
  getNotifications(method: string): Json[];
  /** Returns the job of each `progress` notification received so far for `jobId`. */
  getProgressUpdates(jobId: string): Job[];
  /** Waits for a `progress` notification for `jobId` with `running: false`. */
  waitForJobEnd(jobId: string, options?: WaitOptions): Promise<Job>;
  closed: Promise<{ code: number; reason: string }>;
  close(): Promise<void>;
}

/** Opens a gateway's JSON-RPC socket, and records every received message. */
export async function openSocket(
  gatewayUrl: string,
  headers: Record<string, string> = {},
): Promise<RpcSocket> {
  const webSocket = new WebSocket(new URL('/v1/ws', gatewayUrl), { headers });
  const messages: Json[] = [];
  const pendingCalls = new Map<number, (response: Json) => void>();
  let lastRequestId = 0;
  webSocket.on('message', (data) => {
    const message = JSON.parse(String(data));
    messages.push(message);
    pendingCalls.get(message.id)?.(message);
  });
  // A `close` event follows every `error` event, and tests assert on `closed`.
  webSocket.on('error', () => {});
  const closed: RpcSocket['closed'] = new Promise((resolve) => {
    webSocket.once('close', (code, reason) => resolve({ code, reason: String(reason) }));
  });
  await once(webSocket, 'open');

  async function call(method: string, params?: unknown): Promise<Json> {
    const id = ++lastRequestId;
    const responsePromise = new Promise<Json>((resolve) => pendingCalls.set(id, resolve));
    webSocket.send(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
    const closeErrorPromise = closed.then(({ code }) => ({
      error: { message: `The socket closed with code ${code}` },
    }));
    const { result, error } = await Promise.race([responsePromise, closeErrorPromise]);
    pendingCalls.delete(id);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  const getNotifications = (method: string): Json[] =>
    messages.filter((message) => message.method === method).map((message) => message.params);
  const getProgressUpdates = (jobId: string): Job[] =>
    getNotifications('progress')
      .map(({ job }) => job)
      .filter((job) => job.id === jobId);

  return {
    webSocket,
    messages,
    call,
    getNotifications,
    getProgressUpdates,
    waitForJobEnd: (jobId, options) =>
      waitUntil(() => getProgressUpdates(jobId).find((job) => !job.running), {
        description: `the end of job ${jobId}`,
        ...options,
      }),
    closed,
    async close() {
      webSocket.close();
      await closed;
    },
  };
}
