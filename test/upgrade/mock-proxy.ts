import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface ProxyRequest {
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** `'stall'` never sends a response. */
export type ProxyResponse = { status?: number; headers?: Record<string, string>; body?: string } | 'stall';

export interface MockProxy {
  /** The environment variables that route all outbound requests of calbus to this proxy. */
  env: Record<string, string>;
  /** Responses by absolute URL. Any other URL gets a 404. */
  responses: Map<string, ProxyResponse>;
  getRequests(url: string): ProxyRequest[];
  stop(): Promise<void>;
}

/**
 * Starts an HTTP proxy that mocks every response and never connects upstream. The URLs in a fixture
 * are encrypted and cannot be rewritten, so this is how they work without a fixed free port.
 */
export async function startMockProxy(): Promise<MockProxy> {
  const responses = new Map<string, ProxyResponse>();
  const requests: ProxyRequest[] = [];
  const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
    const url = new URL(request.url ?? '/', `http://${request.headers.host}`).href;
    requests.push({ url, headers: request.headers, body: await text(request) });
    const configuredResponse = responses.get(url) ?? { status: 404 };
    if (configuredResponse === 'stall') return;
    response
      .writeHead(configuredResponse.status ?? 200, configuredResponse.headers)
      .end(configuredResponse.body);
  });
  server.on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    server.emit('connection', socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxyUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    env: {
      HTTP_PROXY: proxyUrl,
      http_proxy: proxyUrl,
      HTTPS_PROXY: proxyUrl,
      https_proxy: proxyUrl,
      NO_PROXY: '',
      no_proxy: '',
    },
    responses,
    getRequests: (url) => requests.filter((request) => request.url === url),
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
