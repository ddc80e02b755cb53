import { addAbortListener } from 'node:events';
import type { Readable } from 'node:stream';
import { Agent, type Dispatcher } from 'undici';
import { createAddressGuard, createGuardedConnector } from './address-guard.ts';
import { toOutboundError } from './error-mapping.ts';
import { formatBasicAuthorization, getUrlCredentials } from './feed-url.ts';
import { OutboundError } from './outbound-error.ts';
import { createProxyDispatcher, type Environment } from './proxy.ts';
import { getRetryAfterSeconds, type ResponseHeaders } from './response-headers.ts';
import { WebcalSchemeResolver } from './webcal-scheme-resolver.ts';

export const USER_AGENT = 'Mozilla/5.0 (compatible; calbus/0.1; calendar sync)';

const DEFAULT_TIMEOUTS = { connectMs: 10_000, firstByteMs: 60_000, stallMs: 30_000 };
const MAX_DISCARD_BYTES = 64 * 1024;
const DISCARD_TIMEOUT_MS = 1000;

export interface OutboundClientOptions {
  allowNetworks: readonly string[];
  /** The source of HTTP_PROXY, HTTPS_PROXY and NO_PROXY. */
  env: Environment;
  timeouts?: Partial<typeof DEFAULT_TIMEOUTS>;
}

export interface OutboundRequest {
  /** Credentials in the URL are sent as Basic auth. */
  url: string;
  method?: Dispatcher.HttpMethod;
  /** Header names must be lower case. */
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  signal?: AbortSignal;
}

export interface OutboundResponse {
  status: number;
  headers: ResponseHeaders;
  retryAfterSeconds?: number;
}

export function createOutboundClient(options: OutboundClientOptions): OutboundClient {
  return new OutboundClient(options);
}

/** An HTTP client with keep-alive. Every connection is checked by the address guard. */
export class OutboundClient {
  readonly timeouts: typeof DEFAULT_TIMEOUTS;
  readonly webcalSchemeResolver = new WebcalSchemeResolver();
  readonly #dispatcher: Dispatcher;

  constructor({ allowNetworks, env, timeouts }: OutboundClientOptions) {
    this.timeouts = { ...DEFAULT_TIMEOUTS, ...timeouts };
    const guard = createAddressGuard(allowNetworks);
    // undici reports an HTTP/2 body that ends in RST_STREAM(CANCEL) as complete, which would hide a
    // truncated feed.
    const allowH2 = false;
    const options = {
      allowH2,
      connect: createGuardedConnector(guard, { timeout: this.timeouts.connectMs, allowH2 }),
      headersTimeout: this.timeouts.firstByteMs,
      bodyTimeout: this.timeouts.stallMs,
      // Authentication gateways set cookies that exceed Node's default of 16 KiB.
      maxHeaderSize: 64 * 1024,
    };
    this.#dispatcher = createProxyDispatcher(env, guard, options) ?? new Agent(options);
  }

  /** Sends a webhook request. Resolves for any status, follows no redirects, and discards the response body. */
  async sendRequest({ url, headers, ...request }: OutboundRequest): Promise<OutboundResponse> {
    const target = URL.parse(url);
    if (target?.protocol !== 'http:' && target?.protocol !== 'https:') {
      throw new OutboundError('invalid_request', 'The URL must start with https:// or http://.');
    }
    const auth = getUrlCredentials(target);
    const response = await this.openRequest(target, {
      ...request,
      headers: {
        'user-agent': USER_AGENT,
        ...(auth && { authorization: formatBasicAuthorization(auth) }),
        ...headers,
      },
    });
    discardBody(response.body);
    return {
      status: response.statusCode,
      headers: response.headers,
      retryAfterSeconds: getRetryAfterSeconds(response.headers),
    };
  }

  /** Sends one request and follows no redirects. The caller must read or discard the response body. */
  async openRequest(url: URL, request: Omit<OutboundRequest, 'url'>): Promise<Dispatcher.ResponseData> {
    const { method = 'GET', headers, body, signal } = request;
    signal?.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<Dispatcher.ResponseData>();
    // undici does not act on `signal` until the connection is established.
    using _abortListener = signal && addAbortListener(signal, () => reject(signal.reason));
    const options = { origin: url.origin, path: url.pathname + url.search, method, headers, body, signal };
    this.#dispatcher.request(options, (error, response) => {
      if (error) return reject(toOutboundError(error, url.host));
      // Prevents an unhandled 'error' event before the body is read. The consumer still receives the error.
      response.body.on('error', ignoreError);
      resolve(response);
    });
    return await promise;
  }

  /** Closes all connections. In-flight requests fail. */
  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}

/**
 * Drains `body` so that its connection can be reused. Destroys it after MAX_DISCARD_BYTES or
 * DISCARD_TIMEOUT_MS.
 */
export function discardBody(body: Readable): void {
  let byteCount = 0;
  const timer = setTimeout(() => body.destroy(), DISCARD_TIMEOUT_MS).unref();
  body.on('close', () => clearTimeout(timer));
  body.on('data', (chunk: Buffer) => {
    byteCount += chunk.length;
    if (byteCount > MAX_DISCARD_BYTES) body.destroy();
  });
}

function ignoreError(): void {}
