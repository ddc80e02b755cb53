import { afterAll, expect, test } from 'vitest';
import { createLatch, startFeedServer, waitUntil } from '../src/index.ts';

const feedServer = await startFeedServer();
afterAll(feedServer.stop);

async function readFirstChunk(url, signal) {
  const reader = (await fetch(url, { signal })).body.getReader();
  return { reader, text: Buffer.from((await reader.read()).value).toString() };
}

test('responses are sent in sequence, and the last one repeats', async () => {
  const feed = feedServer.serveFeed(503, { status: 429 }, 'feed');
  const statuses = [];
  for (let index = 0; index < 4; index++) statuses.push((await fetch(feed.url)).status);
  expect(statuses).toEqual([503, 429, 200, 200]);
  expect(feed.requests).toHaveLength(4);
});

test('a conditional request receives a 304 only if its validator matches', async () => {
  const lastModified = 'Mon, 02 Mar 2026 09:00:00 GMT';
  const feed = feedServer.serveFeed({ body: 'one', etag: '"1"', lastModified });
  const fetchStatus = async (headers) => (await fetch(feed.url, { headers })).status;
  expect(await fetchStatus({ 'if-none-match': '"1"' })).toBe(304);
  expect(await fetchStatus({ 'if-modified-since': lastModified })).toBe(304);
  feed.setResponses({ body: 'two', etag: '"2"', lastModified });
  expect(await fetchStatus({ 'if-none-match': '"1"', 'if-modified-since': lastModified })).toBe(200);
});

test('a redirect leads to a throttled, gzipped body', async () => {
  const targetFeed = feedServer.serveFeed({
    body: () => ['a', 'b', 'ç'],
    gzip: true,
    throttle: { bytes: 5, intervalMs: 1 },
  });
  const response = await fetch(feedServer.serveFeed({ redirect: targetFeed.url }).url);
  expect(response.headers.get('content-encoding')).toBe('gzip');
  expect(await response.text()).toBe('abç');
});

test('a latch blocks a response before the headers or within the body', async () => {
  const latch = createLatch();
  const blockedResponse = fetch(feedServer.serveFeed({ body: 'whole', latch }).url);
  const { reader, text } = await readFirstChunk(
    feedServer.serveFeed({ body: 'abcdef', latch, blockAfterBytes: 2 }).url,
  );
  expect(text).toBe('ab');
  await waitUntil(() => feedServer.activeRequestCount === 2);
  latch.release();
  expect(Buffer.from((await reader.read()).value).toString()).toBe('cdef');
  expect(await (await blockedResponse).text()).toBe('whole');
  expect(feedServer.peakConcurrency).toBe(2);
});

test('a response can be reset, truncated or left open', async () => {
  await expect(fetch(feedServer.serveFeed({ resetConnection: true }).url)).rejects.toThrow();
  const truncatedResponse = await fetch(
    feedServer.serveFeed({ body: 'abcdef', disconnectAfterBytes: 3 }).url,
  );
  await expect(truncatedResponse.text()).rejects.toThrow();

  const stalledFeed = feedServer.serveFeed({ body: 'abc', keepResponseOpen: true });
  const abortController = new AbortController();
  expect((await readFirstChunk(stalledFeed.url, abortController.signal)).text).toBe('abc');
  abortController.abort();
  await waitUntil(() => stalledFeed.requests[0].aborted);
});
