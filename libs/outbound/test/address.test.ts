import { describe, expect, test } from 'vitest';
import {
  createAddressFilter,
  isCidrOrIpAddress,
  isPublicAddress,
  parseFeedUrl,
  parseStoredFeedUrl,
} from '../src/address.ts';

const splitWords = (text) => text.trim().split(/\s+/);

describe('the address classifier', () => {
  test.each(
    splitWords(`
      0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.255.254 169.254.169.254 172.16.0.1 172.31.255.255
      192.0.0.192 192.168.0.1 198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16
      :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd00:ec2::254 fec0::1 ff02::1 2001:db8::1 2001::1 4000::1
      ::ffff:127.0.0.1 ::ffff:a00:1 ::ffff:0:a00:1 ::127.0.0.1 ::7f00:1 64:ff9b::a9fe:a9fe 64:ff9b::10.0.0.1
      64:ff9b:1::808:808 2002:7f00:1:: 2002:c0a8:1::1 example.com 010.0.0.1 134744072
    `),
  )('%s is not public', (address) => expect(isPublicAddress(address)).toBe(false));

  test.each(
    splitWords(
      '8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::1',
    ),
  )('%s is public', (address) => expect(isPublicAddress(address)).toBe(true));

  test('allows only public addresses and those in `allowNetworks`', () => {
    const isAllowed = createAddressFilter(['10.1.0.0/16', '192.168.0.5', 'fd00::/8']);
    const allowedAddresses = splitWords('10.1.9.9 ::ffff:10.1.0.1 192.168.0.5 fd12::1 8.8.8.8');
    const blockedAddresses = splitWords('10.2.0.1 192.168.0.6 fc00::1 127.0.0.1 64:ff9b::10.1.0.1');
    expect([...allowedAddresses, ...blockedAddresses].filter(isAllowed)).toEqual(allowedAddresses);
  });

  test('accepts only unabbreviated CIDR blocks and IP addresses', () => {
    const validNetworks = splitWords('10.0.0.0/8 0.0.0.0/0 ::1 fd00::/8 127.0.0.1');
    const invalidNetworks = splitWords(
      '10/8 10.0.0.0/33 10.0.0.0/ 10.0.0.0/8/8 ::/129 localhost 1 010.0.0.1',
    );
    expect([...validNetworks, ...invalidNetworks, ''].filter(isCidrOrIpAddress)).toEqual(validNetworks);
    expect(() => createAddressFilter(['10/8'])).toThrow('CALBUS_ALLOW_NETWORKS');
  });
});

describe('parseFeedUrl', () => {
  test.each([
    [' \u00a0https://Example.com/a%40b/c.ics?k=%2f#top\n', 'https://example.com/a%40b/c.ics?k=%2f'],
    ['WEBCALS://example.com/my feed', 'https://example.com/my%20feed'],
    ['webcal://Bücher.example/feed', 'webcal://xn--bcher-kva.example/feed'],
    ['webcal://example.com:443/feed', 'https://example.com/feed'],
    ['webcal://example.com:80/feed', 'http://example.com/feed'],
    ['webcal://https://example.com/feed', 'https://example.com/feed'],
    ['http://0x7f.1:8080', 'http://127.0.0.1:8080/'],
  ])('parses %j', (text, url) => {
    expect(parseFeedUrl(text).url).toBe(url);
    expect(parseFeedUrl(url)).toEqual(parseFeedUrl(text));
  });

  test('extracts the credentials, and masks the path and query', () => {
    expect(parseFeedUrl('https://ann%40x:100%@example.com:8443/secret.ics?secret')).toMatchObject({
      url: 'https://example.com:8443/secret.ics?secret',
      auth: { username: 'ann@x', password: '100%' },
      host: 'example.com:8443',
      maskedUrl: 'https://example.com:8443/…',
    });
  });

  test('`deduplicationKey` is equal only for equivalent URLs', () => {
    const countDistinctKeys = (urls) =>
      new Set(splitWords(urls).map((url) => parseFeedUrl(url).deduplicationKey)).size;
    expect(
      countDistinctKeys('https://x.com/a%40b%2f webcal://X.com./a@b%2F#c http://u:p@x.com:80/%61@b%2f'),
    ).toBe(1);
    expect(
      countDistinctKeys(
        'https://x.com/a/b https://x.com/a%2Fb https://x.com/A/b https://x.com/a/b?c https://x.com:1/a/b',
      ),
    ).toBe(5);
  });

  const createHostname = (...labelLengths) => labelLengths.map((length) => 'a'.repeat(length)).join('.');

  test.each([createHostname(63, 63, 63, 61), `${createHostname(63, 63, 63, 61)}.`, '[2001:db8::1]'])(
    'accepts the host name %s',
    (hostname) => expect(parseFeedUrl(`https://${hostname}:8443/a`).url).toBe(`https://${hostname}:8443/a`),
  );

  test.each([
    [createHostname(63, 63, 63, 62), 'has 254 characters, and DNS allows 253'],
    [createHostname(64, 3), 'a label of 64 characters'],
    [createHostname(3, 0, 3), 'a label of 0 characters'],
    // 60 characters, and more than 63 in Punycode.
    [`${'ü'.repeat(60)}.example`, 'a label of 66 characters'],
  ])('rejects the host name %s', (hostname, message) => {
    const url = `webcal://${hostname}/a`;
    expect(() => parseFeedUrl(url)).toThrow(
      expect.objectContaining({ code: 'invalid_url', message: expect.stringContaining(message) }),
    );
    expect(parseStoredFeedUrl(url).host).toBe(new URL(`https://${hostname}`).host);
  });

  test.each([
    '',
    'secret',
    'file:///secret',
    'ftp://x/secret',
    'https://',
    'https://a b/secret',
    'http://x:0/',
  ])('rejects %j without including it in the message', (text) => {
    const expectedError = {
      status: 400,
      code: 'invalid_url',
      message: expect.not.stringContaining('secret'),
    };
    expect(() => parseFeedUrl(text)).toThrow(expect.objectContaining(expectedError));
  });
});
