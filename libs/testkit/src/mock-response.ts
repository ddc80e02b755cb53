import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { createGzip } from 'node:zlib';
import type { Latch } from './latch.ts';

type Bytes = string | Uint8Array;

export interface MockResponseOptions {
  /** The chunks that a function returns are streamed, without Content-Length. */
  body?: Bytes | (() => Iterable<Bytes> | AsyncIterable<Bytes>);
  status?: number;
  headers?: OutgoingHttpHeaders;
  /** Sent verbatim, including quotes. A request with a matching If-None-Match receives a 304. */
  etag?: string;
  /** An HTTP date. A request with an equal or later If-Modified-Since receives a 304. */
  lastModified?: string;
  /** The Location header. With it, `status` defaults to 302. */
  redirect?: string;
  gzip?: boolean;
  /** Omits Content-Length. */
  chunked?: boolean;
  delayMs?: number;
  /** Blocks the response until it is released: before the headers, or after `blockAfterBytes` of the body. */
  latch?: Latch;
  blockAfterBytes?: number;
  throttle?: { bytes: number; intervalMs: number };
  /** Destroys the connection after this many bytes of the body. */
  disconnectAfterBytes?: number;
  /** Destroys the connection without a response. */
  resetConnection?: boolean;
  /** Sends the body and never ends the response. For an infinite stream, pass an infinite `body`. */
  keepResponseOpen?: boolean;
}

/** A body, a status code, response options, or a request handler. */
export type MockResponse =
  Bytes | number | MockResponseOptions | ((request: IncomingMessage, response: ServerResponse) => unknown);

export async function sendMockResponse(
  mockResponse: MockResponse,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (typeof mockResponse === 'function') return void (await mockResponse(request, response));
  const options = toResponseOptions(mockResponse);
  if (options.delayMs) await delay(options.delayMs);
  if (options.blockAfterBytes === undefined) await options.latch?.released;
  if (options.resetConnection) return void response.destroy();
  if (isNotModified(options, request))
    return void response.writeHead(304, getValidatorHeaders(options)).end();
  response.writeHead(options.status ?? (options.redirect ? 302 : 200), getResponseHeaders(options));
  await sendBody(options, response);
}

function toResponseOptions(mockResponse: Bytes | number | MockResponseOptions): MockResponseOptions {
  if (typeof mockResponse === 'number') return { status: mockResponse };
  return typeof mockResponse === 'string' || mockResponse instanceof Uint8Array
    ? { body: mockResponse }
    : mockResponse;
}

function isNotModified(
  { etag, lastModified = '' }: MockResponseOptions,
  { headers }: IncomingMessage,
): boolean {
  if (etag && headers['if-none-match']) return headers['if-none-match'] === etag;
  return Date.parse(headers['if-modified-since'] ?? '') >= Date.parse(lastModified);
}

function getValidatorHeaders({ etag, lastModified }: MockResponseOptions): OutgoingHttpHeaders {
  return { ...(etag && { etag }), ...(lastModified && { 'last-modified': lastModified }) };
}

function getResponseHeaders(options: MockResponseOptions): OutgoingHttpHeaders {
  const { body = '', gzip, chunked, keepResponseOpen, redirect, headers = {} } = options;
  const hasContentLength = typeof body !== 'function' && !gzip && !chunked && !keepResponseOpen;
  return {
    'content-type': 'text/calendar; charset=utf-8',
    ...(hasContentLength && { 'content-length': Buffer.byteLength(body) }),
    ...(gzip && { 'content-encoding': 'gzip' }),
    ...(redirect && { location: redirect }),
    ...getValidatorHeaders(options),
    ...Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
  };
}

async function sendBody(options: MockResponseOptions, response: ServerResponse): Promise<void> {
  const { latch, blockAfterBytes = Infinity, disconnectAfterBytes = Infinity, throttle } = options;
  const closed = new Promise((resolve) => response.once('close', resolve));
  const writeBytes = (bytes: Bytes): Promise<unknown> =>
    Promise.race([new Promise((resolve) => response.write(bytes, resolve)), closed]);
  if (options.keepResponseOpen || blockAfterBytes === 0 || disconnectAfterBytes === 0) await writeBytes('');
  let sentByteCount = 0;
  for await (const chunk of getBodyChunks(options)) {
    for (
      let remainingBytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
      remainingBytes.length > 0;
    ) {
      if (sentByteCount === blockAfterBytes) await latch?.released;
      if (sentByteCount === disconnectAfterBytes || response.destroyed) return void response.destroy();
      const nextStopOffset = Math.min(
        disconnectAfterBytes,
        sentByteCount < blockAfterBytes ? blockAfterBytes : Infinity,
      );
      const slice = remainingBytes.subarray(
        0,
        Math.min(throttle?.bytes ?? remainingBytes.length, nextStopOffset - sentByteCount),
      );
      await writeBytes(slice);
      sentByteCount += slice.length;
      remainingBytes = remainingBytes.subarray(slice.length);
      if (throttle) await delay(throttle.intervalMs);
    }
  }
  if (options.blockAfterBytes !== undefined) await latch?.released;
  if (options.disconnectAfterBytes !== undefined) response.destroy();
  else if (!options.keepResponseOpen) response.end();
}

function getBodyChunks({ body = '', gzip }: MockResponseOptions): Iterable<Bytes> | AsyncIterable<Bytes> {
  const chunks = typeof body === 'function' ? body() : [body];
  return gzip ? Readable.from(chunks).pipe(createGzip({ level: 1 })) : chunks;
}
