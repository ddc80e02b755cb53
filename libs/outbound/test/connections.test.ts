import { execFileSync } from 'node:child_process';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { constants, createSecureServer } from 'node:http2';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import tls from 'node:tls';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createAddressGuard } from '../src/address-guard.ts';
import { createResponder, FEED, getRejection, startClient, startServer } from './fixtures.ts';

vi.mock('node:dns/promises', () => ({ lookup: vi.fn() }));

const mockDnsAddresses = (...addresses) =>
  lookup.mockReset().mockResolvedValue(addresses.map((address) => ({ address, family: 4 })));

const pem = execFileSync(
  'openssl',
  [
    ...'req -x509 -newkey rsa:2048 -nodes -days 1 -keyout - -subj /CN=feeds.test'.split(' '),
    ...['-addext', 'subjectAltName=DNS:feeds.test'],
  ],
  { stdio: 'pipe' },
);
const tlsServerOptions = { tls: { key: pem, cert: pem } };
const originalTlsConnect = tls.connect;

beforeEach(() => {
  mockDnsAddresses('127.0.0.1');
  vi.spyOn(tls, 'connect').mockImplementation((options) => originalTlsConnect({ ...options, ca: pem }));
});

async function startProxy(host, status = 200) {
  const proxy = await startServer();
  const tunnels = [];
  proxy.server.on('connect', (request, socket) => {
    tunnels.push(request);
    socket.write(`HTTP/1.1 ${status} Status\r\n\r\n`);
    if (status === 200) pipeline(socket, connect(host.port, '127.0.0.1'), socket, () => {});
  });
  return { tunnels, sockets: proxy.sockets, url: `http://ann:secret@127.0.0.1:${proxy.port}` };
}

describe('the address guard', () => {
  test.each([
    'http://127.0.0.1',
    'https://127.0.0.1',
    'http://2130706433',
    'http://[::ffff:7f00:1]',
    'webcal://feeds.test',
  ])('blocks %s by default, before connecting', async (origin) => {
    const host = await startServer();
    const error = await getRejection(
      startClient({ allowNetworks: [] }).downloadUrl(`${origin}:${host.port}/`),
    );
    expect(error).toMatchObject({ code: 'blocked_address', transient: false });
    expect(error.message).toContain('CALBUS_ALLOW_NETWORKS');
    expect(host.sockets).toEqual([]);
  });

  test('blocks a webhook request', async () => {
    const { url } = await startServer();
    const { outbound } = startClient({ allowNetworks: [] });
    expect((await getRejection(outbound.sendRequest({ url }))).code).toBe('blocked_address');
  });

  // Only Linux has a second loopback address by default.
  test.runIf(process.platform === 'linux')('blocks a redirect to a disallowed address', async () => {
    const blockedHost = await startServer(undefined, { address: '127.0.0.2' });
    const host = await startServer(createResponder(302, { location: blockedHost.url }));
    expect((await getRejection(startClient().downloadUrl(host.url))).code).toBe('blocked_address');
    expect(blockedHost.sockets).toEqual([]);
  });

  test("returns only a hostname's allowed addresses, and shares one DNS lookup", async () => {
    mockDnsAddresses('127.0.0.2', '127.0.0.1');
    const resolveAllowedAddresses = createAddressGuard(['127.0.0.1']);
    const expectedAddresses = [{ address: '127.0.0.1', family: 4 }];
    expect(
      await Promise.all([resolveAllowedAddresses('feeds.test'), resolveAllowedAddresses('feeds.test')]),
    ).toEqual([expectedAddresses, expectedAddresses]);
    expect(lookup).toHaveBeenCalledOnce();
  });

  test('reports ENOTFOUND and does not cache it', async () => {
    const host = await startServer();
    lookup.mockRejectedValueOnce(Object.assign(new Error(), { code: 'ENOTFOUND' }));
    const { readFeedText } = startClient();
    expect((await getRejection(readFeedText(`http://feeds.test:${host.port}`))).message).toContain(
      'not a known host name',
    );
    expect(await readFeedText(`http://feeds.test:${host.port}`)).toBe(FEED);
  });

  test('an abort rejects during a pending DNS lookup', async () => {
    const host = await startServer();
    const controller = new AbortController();
    lookup.mockImplementation(() => new Promise(() => controller.abort('cancelled')));
    const download = startClient().downloadUrl(`http://feeds.test:${host.port}`, {
      signal: controller.signal,
    });
    expect(await getRejection(download)).toBe('cancelled');
  });
});

describe('TLS', () => {
  test('webcal resolves to https if the host supports TLS, and otherwise to http', async () => {
    const [httpsHost, httpHost] = [await startServer(undefined, tlsServerOptions), await startServer()];
    const { readFeedText } = startClient();
    for (const { port } of [httpsHost, httpHost, httpHost])
      expect(await readFeedText(`webcal://feeds.test:${port}/`)).toBe(FEED);
    expect(tls.connect.mock.calls.filter(([{ port }]) => Number(port) === httpHost.port)).toHaveLength(1);
  });

  test('a certificate for another hostname is rejected without a fallback to http', async () => {
    const host = await startServer(undefined, tlsServerOptions);
    const error = await getRejection(startClient().readFeedText(`webcal://other.test:${host.port}/`));
    expect(error).toMatchObject({ code: 'tls', message: expect.stringContaining('certificate') });
    expect(host.sockets).toHaveLength(1);
  });

  test('a redirect from https to http is rejected', async () => {
    const httpHost = await startServer();
    const host = await startServer(createResponder(301, { location: httpHost.url }), tlsServerOptions);
    expect((await getRejection(startClient().readFeedText(`https://feeds.test:${host.port}/`))).code).toBe(
      'insecure_redirect',
    );
    expect(httpHost.sockets).toEqual([]);
  });
});

describe('a proxy', () => {
  test.each([
    ['http', 'http_proxy', {}],
    ['https', 'HTTPS_PROXY', tlsServerOptions],
  ])('receives CONNECT for the checked address of an %s host', async (scheme, variableName, options) => {
    const host = await startServer(undefined, options);
    const { tunnels, url } = await startProxy(host);
    expect(
      await startClient({ env: { [variableName]: url } }).readFeedText(
        `${scheme}://feeds.test:${host.port}/`,
      ),
    ).toBe(FEED);
    expect(tunnels.map((tunnel) => tunnel.url)).toEqual([`127.0.0.1:${host.port}`]);
    expect(tunnels[0].headers['proxy-authorization']).toBe(`Basic ${btoa('ann:secret')}`);
    expect(host.requests[0].headers.host).toBe(`feeds.test:${host.port}`);
    expect(host.requests[0].headers['proxy-authorization']).toBeUndefined();
  });

  test.each([
    ['feeds.test', ''],
    ['127.0.0.1', ''],
    ['[::ffff:7f00:1]', ''],
    ['feeds.test', 'feeds.test'],
  ])('does not bypass the address guard for %s (NO_PROXY=%s)', async (hostname, NO_PROXY) => {
    const host = await startServer();
    const { tunnels, url } = await startProxy(host);
    const { readFeedText } = startClient({ allowNetworks: [], env: { HTTP_PROXY: url, NO_PROXY } });
    expect((await getRejection(readFeedText(`http://${hostname}:${host.port}/`))).code).toBe(
      'blocked_address',
    );
    expect([tunnels, host.sockets]).toEqual([[], []]);
  });

  test('receives no request for a blocked address, neither CONNECT nor absolute-form', async () => {
    const host = await startServer();
    const proxy = await startProxy(host);
    const { readFeedText, outbound } = startClient({ allowNetworks: [], env: { HTTP_PROXY: proxy.url } });
    expect((await getRejection(readFeedText(host.url))).code).toBe('blocked_address');
    expect((await getRejection(outbound.sendRequest({ url: host.url, method: 'POST' }))).code).toBe(
      'blocked_address',
    );
    expect(proxy.sockets).toEqual([]);
  });

  test('has its error status reported, and is bypassed for NO_PROXY hosts', async () => {
    const host = await startServer();
    const { url } = await startProxy(host, 407);
    const { readFeedText } = startClient({ env: { HTTP_PROXY: url, no_proxy: '.test' } });
    expect((await getRejection(readFeedText(host.url))).message).toContain('The proxy responded with 407');
    expect(await readFeedText(`http://feeds.test:${host.port}/`)).toBe(FEED);
  });

  test('must have an http or https URL', () => {
    expect(() => startClient({ env: { HTTPS_PROXY: 'socks5://127.0.0.1:1' } })).toThrow(
      'HTTPS_PROXY must be',
    );
  });
});

test.each(['directly', 'through a proxy'])(
  'a body that an HTTP/2-capable host truncates is an error when fetched %s',
  async (route) => {
    const server = createSecureServer({ ...tlsServerOptions.tls, allowHTTP1: true }, (request, response) => {
      response.write(FEED.slice(0, 20), () => {
        if (request.httpVersionMajor === 2) request.stream.close(constants.NGHTTP2_CANCEL);
        else request.socket.destroy();
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const { port } = server.address();
    const env = route === 'directly' ? {} : { HTTPS_PROXY: (await startProxy({ port })).url };
    const error = await getRejection(startClient({ env }).readFeedText(`https://feeds.test:${port}/`));
    expect(error).toMatchObject({ code: 'network', transient: true });
  },
);
