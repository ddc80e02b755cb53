import {
  createCertificate,
  createGoogleFeed,
  createTempDir,
  startCluster,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { addEndpoint, createFeed, uploadFeedChange } from './webhook-endpoint.ts';

const { path: directory } = createTempDir();
const root = createCertificate(directory, 'root');
const intermediate = createCertificate(directory, 'intermediate', { issuer: root });
const leaf = createCertificate(directory, 'leaf', { issuer: intermediate });
const otherNameLeaf = createCertificate(directory, 'other-name', {
  issuer: root,
  subjectAltName: 'DNS:other.test',
});
const unknownRoot = createCertificate(directory, 'unknown-root');
const unknownIntermediate = createCertificate(directory, 'unknown-intermediate', { issuer: unknownRoot });
const unknownLeaf = createCertificate(directory, 'unknown-leaf', { issuer: unknownIntermediate });

const cluster = await startCluster({ env: { NODE_EXTRA_CA_CERTS: root.certPath } });
afterAll(() => cluster.stop());

const feedBody = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);

/** Starts an https host that sends `chain`, or an http host if `chain` is empty. */
async function startHost(...chain) {
  const tls = chain[0] && { key: chain[0].key, cert: chain.map(({ cert }) => cert).join('') };
  const host = await startFeedServer({ tls });
  onTestFinished(() => host.stop());
  return host;
}

describe('a feed', () => {
  test.each(['https', 'webcal', 'webcals'])(
    'at a %s URL syncs over TLS, with credentials',
    async (scheme) => {
      const feed = (await startHost(leaf, intermediate)).serveFeed({ body: feedBody, etag: '"1"' });
      const { calendar } = await cluster.api.addAndSyncCalendar({
        url: feed.url.replace('https', scheme),
        auth: { username: 'u', password: 'p' },
      });
      expect(calendar).toMatchObject({ eventCount: 1, lastError: null });
      await cluster.api.syncCalendar(calendar.id);
      expect(feed.requests.map(({ status, headers }) => [status, headers.authorization])).toEqual([
        [200, 'Basic dTpw'],
        [304, 'Basic dTpw'],
      ]);
    },
  );

  test('at a webcal URL syncs over http from a host without TLS', async () => {
    const url = (await startHost()).serveFeed(feedBody).url.replace('http', 'webcal');
    expect((await cluster.api.addAndSyncCalendar({ url })).calendar.eventCount).toBe(1);
  });

  test('is redirected from http to https, but not from https to http', async () => {
    const [httpHost, httpsHost] = [await startHost(), await startHost(leaf, intermediate)];
    const syncRedirect = async (sourceHost, targetHost) => {
      const { url } = sourceHost.serveFeed({ redirect: targetHost.serveFeed(feedBody).url });
      return (await cluster.api.addAndSyncCalendar({ url })).job;
    };
    expect((await syncRedirect(httpHost, httpsHost)).state).toBe('done');
    expect((await syncRedirect(httpsHost, httpHost)).error.code).toBe('insecure_redirect');
  });

  test('behind a redirect that sets a Secure cookie syncs, and the cookie is not logged', async () => {
    const host = await startHost(leaf, intermediate);
    const cookie = '__Host-session=sentinelCookie';
    const target = host.serveFeed((request, response) =>
      response.writeHead(request.headers.cookie === cookie ? 200 : 403).end(feedBody),
    );
    const { url } = host.serveFeed({
      redirect: target.url,
      headers: { 'set-cookie': `${cookie}; Secure; Path=/` },
    });
    expect((await cluster.api.addAndSyncCalendar({ url })).job.state).toBe('done');
    expect(cluster.getOutput()).not.toContain('sentinelCookie');
  });

  test.each([
    ['without the intermediate certificate that issued it', [leaf]],
    ['leads to no trusted root', [unknownLeaf, unknownIntermediate]],
    ['for another host name', [otherNameLeaf]],
    ['untrusted TLS certificate', [unknownRoot]],
  ])('fails with "%s", and without a fallback to http', async (message, chain) => {
    const host = await startHost(...chain);
    const url = host.serveFeed(feedBody).url.replace('https', 'webcal');
    const { job } = await cluster.api.addAndSyncCalendar({ url });
    expect(job).toMatchObject({
      attempt: 1,
      error: { code: 'tls', message: expect.stringContaining(message) },
    });
    expect(host.requests).toEqual([]);
  });
});

describe('a webhook', () => {
  async function sendChange(host) {
    const api = await cluster.api.createUserClient();
    const { calendar } = await api.addAndSyncCalendar(createFeed('First'));
    const endpoint = await addEndpoint(api, host);
    await uploadFeedChange(api, calendar.id, 'Second');
    return endpoint;
  }

  test('is delivered over TLS with a valid signature', async () => {
    const endpoint = await sendChange(await startHost(leaf, intermediate));
    await endpoint.waitForDeliveries(1);
    expect(endpoint.acceptedMessages).toMatchObject([{ type: 'calendar.changed', data: { version: 2 } }]);
  });

  test('is not sent to an endpoint that omits its intermediate certificate', async () => {
    const host = await startHost(leaf);
    const endpoint = await sendChange(host);
    const error = await waitUntil(async () => (await endpoint.listDeliveries())[0]?.attempts[0]?.error);
    expect(error).toEqual({ code: 'tls', message: expect.stringContaining('intermediate certificate') });
    expect(host.requests).toEqual([]);
  });
});
