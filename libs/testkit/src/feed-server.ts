import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type RequestListener } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { type MockResponse, sendMockResponse } from './mock-response.ts';

export interface RecordedRequest {
  method: string;
  /** The path and query. */
  url: string;
  headers: IncomingHttpHeaders;
  /** The arrival time, from `Date.now()`. */
  receivedAt: number;
  /** Set when the response closes, if its headers were sent. */
  status?: number;
  /** True if the connection closed before the response was complete. */
  aborted?: boolean;
}

export interface HostedFeed {
  url: string;
  requests: RecordedRequest[];
  /** Replaces the response sequence for all later requests. */
  setResponses(...responses: MockResponse[]): void;
}

export interface FeedServer {
  /** The base URL, without a trailing slash. */
  url: string;
  requests: RecordedRequest[];
  /** The number of requests in flight. `peakConcurrency` is its maximum so far. */
  activeRequestCount: number;
  peakConcurrency: number;
  /** Serves a feed at a new path. Each request consumes one of `responses`, and the last one repeats. */
  serveFeed(...responses: MockResponse[]): HostedFeed;
  serveFeedAtPath(path: string, ...responses: MockResponse[]): HostedFeed;
  stop(): Promise<void>;
}

export interface FeedServerOptions {
  /** On Linux, each address in 127.0.0.0/8 counts as a separate host. */
  address?: string;
  port?: number;
  /** Serves https. `cert` is the certificate chain in PEM. */
  tls?: { cert: string; key: string };
}

/** Starts a mock HTTP server. */
export async function startFeedServer({
  address = '127.0.0.1',
  port = 0,
  tls,
}: FeedServerOptions = {}): Promise<FeedServer> {
  const routes = new Map<string, { responses: MockResponse[]; requests: RecordedRequest[] }>();
  const handleRequest: RequestListener = (request, response) => {
    const { method = 'GET', url = '/', headers } = request;
    const route = routes.get(url.replace(/\?.*/, ''));
    const recordedRequest: RecordedRequest = { method, url, headers, receivedAt: Date.now() };
    feedServer.requests.push(recordedRequest);
    route?.requests.push(recordedRequest);
    feedServer.peakConcurrency = Math.max(feedServer.peakConcurrency, ++feedServer.activeRequestCount);
    response.once('close', () => {
      feedServer.activeRequestCount--;
      recordedRequest.status = response.headersSent ? response.statusCode : undefined;
      recordedRequest.aborted = !response.writableFinished;
    });
    const mockResponse = route && route.responses.length > 1 ? route.responses.shift() : route?.responses[0];
    void sendMockResponse(mockResponse ?? 404, request, response);
  };
  const options = { keepAliveTimeout: 60_000, ...tls };
  const httpServer = tls ? createHttpsServer(options, handleRequest) : createServer(options, handleRequest);
  await once(httpServer.listen(port, address), 'listening');

  const feedServer: FeedServer = {
    url: `${tls ? 'https' : 'http'}://${address}:${(httpServer.address() as AddressInfo).port}`,
    requests: [],
    activeRequestCount: 0,
    peakConcurrency: 0,
    serveFeed: (...responses) => feedServer.serveFeedAtPath(`/feeds/${routes.size + 1}.ics`, ...responses),
    serveFeedAtPath(path, ...responses) {
      const route = { responses, requests: [] };
      routes.set(path, route);
      const setResponses = (...nextResponses: MockResponse[]): void => {
        route.responses = nextResponses;
      };
      return { url: feedServer.url + path, requests: route.requests, setResponses };
    },
    async stop() {
      const closed = new Promise((resolve) => httpServer.close(resolve));
      httpServer.closeAllConnections();
      await closed;
    },
  };
  return feedServer;
}
