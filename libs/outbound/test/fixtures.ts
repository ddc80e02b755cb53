import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { startFeedServer } from '@calbus/testkit';
import { onTestFinished } from 'vitest';
import { createOutboundClient, downloadFeed } from '../src/index.ts';

export const FEED = 'BEGIN:VCALENDAR\r\nVERSION:2.0\r\nEND:VCALENDAR\r\n';

export async function serveFeed(handler) {
  const feedServer = await startFeedServer();
  onTestFinished(() => feedServer.stop());
  return feedServer.serveFeed(handler);
}

/**
 * Starts a server for the cases that `startFeedServer` does not cover: TLS, tunnels, a catch-all handler
 * and socket access.
 */
export async function startServer(
  handler = (_request, response) => response.end(FEED),
  { tls, address = '127.0.0.1' } = {},
) {
  const server = tls ? createTlsServer(tls, handler) : createServer(handler);
  const requests = [];
  const sockets = [];
  server.on('request', (request) => requests.push(request));
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, address), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const { port } = server.address();
  return { server, port, url: `${tls ? 'https' : 'http'}://${address}:${port}`, requests, sockets };
}

export function createResponder(status, headers = {}, body = '') {
  return (_request, response) => response.writeHead(status, headers).end(body);
}

export function startClient(options = {}) {
  const outbound = createOutboundClient({ allowNetworks: ['127.0.0.1'], env: {}, ...options });
  onTestFinished(() => outbound.close());
  const downloadUrl = (url, request = {}) =>
    downloadFeed(outbound, { url, maxBytes: 1 << 20, signal: new AbortController().signal, ...request });
  const readFeedText = async (url, request = {}) => {
    const chunks = [];
    for await (const chunk of (await downloadUrl(url, request)).body) chunks.push(chunk);
    return Buffer.concat(chunks).toString();
  };
  return { outbound, downloadUrl, readFeedText };
}

export function getRejection(promise) {
  return promise.then(
    () => Promise.reject(new Error('Expected the promise to reject, but it resolved.')),
    (error) => error,
  );
}
