import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import type { Fetch } from '@calbus/client';

const IDLE_TIMEOUT_MS = 300_000;

/**
 * The subset of `fetch` that the SDK uses, implemented on `node:http`. The global `fetch` loads undici on its
 * first call, which on Node 26 adds about 70 ms of CPU time to every command.
 */
export const fetchWithNodeHttp: Fetch = async (url, { method, headers, body }) => {
  // An `import` would evaluate every export of `node:http`, and the WebSocket getters among them load undici.
  const { request } = /^https:/i.test(url)
    ? process.getBuiltinModule('node:https')
    : process.getBuiltinModule('node:http');
  const clientRequest = request(url, {
    method,
    headers: headers as Record<string, string>,
    timeout: IDLE_TIMEOUT_MS,
  });
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    clientRequest.on('response', resolve).on('error', reject);
    clientRequest.on('timeout', () => clientRequest.destroy(new Error('timed out')));
    if (body instanceof Readable)
      body.on('error', (error) => clientRequest.destroy(error)).pipe(clientRequest);
    else clientRequest.end(body);
  });
  const responseBody = Buffer.concat(await response.toArray());
  // After an early error response, the unsent remainder of an upload would keep the process alive.
  if (body instanceof Readable && !clientRequest.writableFinished)
    for (const stream of [clientRequest, body]) stream.destroy();
  const status = response.statusCode as number;
  return {
    url,
    status,
    ok: status < 300,
    headers: { get: (name) => response.headers[name]?.toString() ?? null },
    json: async () => JSON.parse(responseBody.toString()),
    blob: async () => new Blob([responseBody]),
  };
};
