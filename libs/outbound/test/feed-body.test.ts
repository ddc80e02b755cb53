import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync, zstdCompressSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { createResponder, FEED, getRejection, serveFeed, startClient, startServer } from './fixtures.ts';

const GZIP_HEADER = gzipSync('').subarray(0, 10);
const EMPTY_DEFLATE_BLOCKS = Buffer.from('000000ffff'.repeat(10_000), 'hex');
const ZSTD_MAGIC_NUMBER = Buffer.from('28b52ffd', 'hex');
const EMPTY_ZSTD_BLOCKS = Buffer.alloc(3 * 20_000);
const RANDOM_BYTES = randomBytes(64 * 1024);

/** Writes `prefix`, then repeats `chunk` with backpressure. No test should reach the limit of 4000 writes. */
function createRepeatingHandler(chunk, headers = {}, prefix = '') {
  return (_request, response) => {
    let remainingWrites = 4000;
    const writeUntilBackpressure = () => {
      while (remainingWrites-- > 0 && response.write(chunk));
    };
    response.writeHead(200, headers).on('drain', writeUntilBackpressure).write(prefix);
    writeUntilBackpressure();
  };
}

/**
 * Returns a frame header that declares a window of 2^`windowLog` bytes and no content size (RFC 8878,
 * 3.1.1.1).
 */
function createZstdFrameHeader(windowLog) {
  return Buffer.concat([ZSTD_MAGIC_NUMBER, Buffer.of(0, (windowLog - 10) << 3)]);
}

const waitForDisconnect = (host) =>
  expect.poll(() => host.sockets[0].destroyed, { timeout: 20_000 }).toBe(true);

test.each([
  ['gzip', gzipSync],
  ['X-GZIP', gzipSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
  ['br', brotliCompressSync],
  ['gzip, br', (text) => brotliCompressSync(gzipSync(text))],
  ['zstd', zstdCompressSync],
  ['gzip, zstd', (text) => zstdCompressSync(gzipSync(text))],
  ['utf-8', (text) => text],
])('decodes Content-Encoding %s, up to exactly maxBytes', async (coding, compress) => {
  const text = FEED.repeat(5000);
  const host = await serveFeed(createResponder(200, { 'content-encoding': coding }, compress(text)));
  const { readFeedText } = startClient();
  expect(await readFeedText(host.url, { maxBytes: text.length })).toBe(text);
  expect((await getRejection(readFeedText(host.url, { maxBytes: text.length - 1 }))).code).toBe('too_large');
});

test('totalBytes is null for a compressed body', async () => {
  const body = gzipSync(FEED);
  const host = await serveFeed(
    createResponder(200, { 'content-encoding': 'gzip', 'content-length': body.length }, body),
  );
  expect((await startClient().downloadUrl(host.url)).totalBytes).toBeNull();
});

test.each([
  ['declares a Content-Length above maxBytes', createRepeatingHandler('x', { 'content-length': 1 << 30 })],
  ['is unbounded', createRepeatingHandler(RANDOM_BYTES)],
  [
    'decompresses to unbounded output',
    createRepeatingHandler(gzipSync(Buffer.alloc(1 << 24)), { 'content-encoding': 'gzip' }),
  ],
  [
    'is unbounded and decompresses to nothing',
    createRepeatingHandler(EMPTY_DEFLATE_BLOCKS, { 'content-encoding': 'gzip' }, GZIP_HEADER),
  ],
  [
    'is a zstd decompression bomb',
    createRepeatingHandler(zstdCompressSync(Buffer.alloc(1 << 24)), { 'content-encoding': 'zstd' }),
  ],
  [
    'is an unbounded sequence of empty zstd blocks',
    createRepeatingHandler(EMPTY_ZSTD_BLOCKS, { 'content-encoding': 'zstd' }, createZstdFrameHeader(20)),
  ],
])('a body that %s fails as too_large', async (_, handler) => {
  const host = await startServer(handler);
  expect(await getRejection(startClient().readFeedText(host.url))).toMatchObject({
    code: 'too_large',
    transient: false,
  });
  await waitForDisconnect(host);
});

test.each([
  ['arrives below the minimum rate', 10],
  ['stalls', 60_000],
])('a body that %s times out', async (_, intervalMs) => {
  const host = await startServer((_request, response) => {
    const timer = setInterval(() => response.write('x'), intervalMs);
    response.on('close', () => clearInterval(timer)).write('x');
  });
  const error = await getRejection(startClient({ timeouts: { stallMs: 200 } }).readFeedText(host.url));
  expect(error).toMatchObject({ code: 'timeout', transient: true });
  await waitForDisconnect(host);
});

test.each([
  ['network', 'content-length: 1000', FEED],
  ['network', 'content-length: 1000\r\nconnection: close', FEED],
  ['network', 'transfer-encoding: chunked', '3\r\nabc\r\n'],
  ['network', 'transfer-encoding: chunked\r\nconnection: close', '3\r\nabc\r\n'],
  ['network', 'content-encoding: gzip', gzipSync(FEED).subarray(0, -9)],
  ['network', 'content-encoding: br', brotliCompressSync(FEED).subarray(0, -9)],
  ['network', 'content-encoding: zstd', zstdCompressSync(FEED).subarray(0, -9)],
  ['bad_encoding', 'content-encoding: zstd', FEED],
  ['bad_encoding', 'content-encoding: gzip', FEED],
  ['bad_encoding', 'content-encoding: br', Buffer.alloc(100, 0x11)],
  ['bad_encoding', 'content-encoding: gzip, gzip, gzip', gzipSync(gzipSync(gzipSync(FEED)))],
])('a truncated or corrupt body fails as %s (%j)', async (code, headers, body) => {
  const host = await serveFeed(({ socket }) => {
    socket.write(`HTTP/1.1 200 OK\r\n${headers}\r\n\r\n`);
    socket.end(body);
  });
  expect((await getRejection(startClient().readFeedText(host.url))).code).toBe(code);
});

test.each([
  ['', 65_536],
  ['connection: close\r\n', 100_000],
  ['content-length: 100000\r\nconnection: close\r\n', 100_000],
  ['connection: close\r\n', 1_000_000],
])(
  'the body is complete if the host disconnects before it is read (%j, %i bytes)',
  async (headers, bodySize) => {
    const host = await serveFeed(({ socket }) =>
      socket.end(`HTTP/1.1 200 OK\r\n${headers}\r\n${'x'.repeat(bodySize)}`),
    );
    const { body } = await startClient({ timeouts: { stallMs: 100 } }).downloadUrl(host.url);
    await sleep(150);
    let byteCount = 0;
    for await (const chunk of body) byteCount += chunk.length;
    expect(byteCount).toBe(bodySize);
  },
);

const STREAMING_CASES = [
  ['uncompressed', createRepeatingHandler(RANDOM_BYTES)],
  ['gzip', createRepeatingHandler(gzipSync(RANDOM_BYTES), { 'content-encoding': 'gzip' })],
  ['zstd', createRepeatingHandler(zstdCompressSync(RANDOM_BYTES), { 'content-encoding': 'zstd' })],
];

test.each(STREAMING_CASES)(
  'a paused consumer applies backpressure to the %s body, and `break` closes the connection',
  async (_, handler) => {
    const host = await startServer(handler);
    const { body } = await startClient().downloadUrl(host.url, { maxBytes: 1 << 30 });
    for await (const _chunk of body) {
      let previousBytesWritten = -1;
      while (previousBytesWritten < host.sockets[0].bytesWritten) {
        previousBytesWritten = host.sockets[0].bytesWritten;
        await sleep(100);
      }
      expect(previousBytesWritten).toBeLessThan(64 << 20);
      break;
    }
    await waitForDisconnect(host);
  },
);

test.each(STREAMING_CASES)('an abort during the %s body throws its reason', async (_, handler) => {
  const host = await startServer(handler);
  const controller = new AbortController();
  const chunks = (await startClient().downloadUrl(host.url, { signal: controller.signal })).body[
    Symbol.asyncIterator
  ]();
  await chunks.next();
  controller.abort('cancelled');
  expect(await getRejection(chunks.next())).toBe('cancelled');
  await waitForDisconnect(host);
});

test('`return()` before the first chunk closes the connection', async () => {
  const host = await startServer(createRepeatingHandler(RANDOM_BYTES));
  await (await startClient().downloadUrl(host.url)).body[Symbol.asyncIterator]().return();
  await waitForDisconnect(host);
});

describe('zstd', () => {
  const firstFrame = zstdCompressSync(FEED.slice(0, 20));
  const secondFrame = zstdCompressSync(FEED.slice(20));

  async function readZstdBody(body) {
    const host = await startServer(createResponder(200, { 'content-encoding': 'zstd' }, body));
    return startClient().readFeedText(host.url);
  }

  test('is listed in Accept-Encoding', async () => {
    const host = await startServer();
    await startClient().readFeedText(host.url);
    expect(host.requests[0].headers['accept-encoding']).toBe('gzip, deflate, br, zstd');
  });

  test('decodes concatenated frames', async () => {
    expect(await readZstdBody(Buffer.concat([firstFrame, secondFrame]))).toBe(FEED);
  });

  test('rejects a body that is truncated at any offset within a frame', async () => {
    const body = Buffer.concat([firstFrame, secondFrame]);
    // The HTTP message is complete, so only the decoder can detect the truncation.
    const host = await startServer((request, response) => {
      response
        .writeHead(200, { 'content-encoding': 'zstd' })
        .end(body.subarray(0, Number(request.url.slice(1))));
    });
    const { readFeedText } = startClient();
    for (let byteCount = 1; byteCount < body.length; byteCount++) {
      // A body that ends at a frame boundary is valid zstd.
      if (byteCount === firstFrame.length) continue;
      const error = await getRejection(readFeedText(`${host.url}/${byteCount}`));
      expect(error.code, `${byteCount} bytes`).toMatch(/^(network|bad_encoding)$/);
    }
  });

  test('rejects a corrupt magic number in a later frame', async () => {
    const body = Buffer.concat([firstFrame, Buffer.of(0), secondFrame.subarray(1)]);
    expect((await getRejection(readZstdBody(body))).code).toBe('bad_encoding');
  });

  test('accepts a window of 8 MiB and rejects one of 16 MiB', async () => {
    // The block header is little-endian: the size, then 2 bits of type (0 is raw), then the last-block bit.
    const blockHeader = Buffer.alloc(3);
    blockHeader.writeUIntLE((FEED.length << 3) | 1, 0, 3);
    const createFrame = (windowLog) =>
      Buffer.concat([createZstdFrameHeader(windowLog), blockHeader, Buffer.from(FEED)]);
    expect(await readZstdBody(createFrame(23))).toBe(FEED);
    expect(await getRejection(readZstdBody(createFrame(24)))).toMatchObject({
      code: 'bad_encoding',
      transient: false,
      message: expect.stringContaining('8 MiB'),
    });
  });
});
