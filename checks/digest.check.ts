// Syncs from real servers that require Digest authentication. Requires Debian's apache2, and lighttpd, on PATH.
import { hash } from 'node:crypto';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createGoogleFeed, findFreePorts, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { startDaemon } from './processes.ts';

const REALM = 'Team calendars';
const auth = { username: 'søren', password: 'pä:ss "word"' };
const LIGHTTPD_ALGORITHMS = ['MD5', 'SHA-256', 'SHA-512-256'];

// Apache drops root privileges, so its files must be outside the test run's private directory.
const directory = mkdtempSync(join(tmpdir(), 'calbus-digest-'));
chmodSync(directory, 0o755);
function writeFile(name: string, content: string): string {
  writeFileSync(join(directory, name), content);
  return join(directory, name);
}

const [apachePort, lighttpdPort] = await findFreePorts(2);
const [apacheUrl, lighttpdUrl] = [apachePort, lighttpdPort].map((port) => `http://127.0.0.1:${port}`);
const feedBody = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);
for (const name of ['my feed', 'expiring', ...LIGHTTPD_ALGORITHMS]) writeFile(`${name}.ics`, feedBody);

const passwordHash = hash('md5', `${auth.username}:${REALM}:${auth.password}`);
const apacheModules = [
  'mpm_event',
  'authn_core',
  'authn_file',
  'authz_core',
  'authz_user',
  'auth_digest',
  'alias',
];
const apacheConfig = `
${apacheModules.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`).join('\n')}
Listen 127.0.0.1:${apachePort}
ServerName 127.0.0.1
User nobody
Group nogroup
PidFile apache.pid
ErrorLog apache.log
DocumentRoot ${directory}
Redirect /moved.ics "/my%20feed.ics"
<Location />
  AuthType Digest
  AuthName "${REALM}"
  AuthUserFile ${writeFile('apache-users', `${auth.username}:${REALM}:${passwordHash}\n`)}
  Require valid-user
</Location>
<Location /expiring.ics>
  AuthName "${REALM}"
  AuthDigestNonceLifetime 2
</Location>
`;
const lighttpdRules = LIGHTTPD_ALGORITHMS.map(
  (algorithm) =>
    `"/${algorithm}.ics" => ("method" => "digest", "algorithm" => "${algorithm}", "realm" => "${REALM}", "require" => "valid-user")`,
);
const lighttpdConfig = `
server.modules = ("mod_auth", "mod_authn_file")
server.bind = "127.0.0.1"
server.port = ${lighttpdPort}
server.document-root = "${directory}"
mimetype.assign = (".ics" => "text/calendar")
auth.backend = "plain"
auth.backend.plain.userfile = "${writeFile('lighttpd-users', `${auth.username}:${auth.password}\n`)}"
auth.require = (${lighttpdRules.join(', ')})
`;

const daemons = [
  startDaemon(
    'apache2',
    ['-D', 'FOREGROUND', '-d', directory, '-f', writeFile('apache.conf', apacheConfig)],
    { detached: true },
  ),
  startDaemon('lighttpd', ['-D', '-f', writeFile('lighttpd.conf', lighttpdConfig)]),
];
const [cluster, proxy] = await Promise.all([startCluster(), startFeedServer()]);
afterAll(async () => {
  await Promise.all([...daemons, cluster, proxy].map((server) => server.stop()));
  rmSync(directory, { recursive: true });
});
await waitUntil(() => Promise.all([fetch(apacheUrl), fetch(lighttpdUrl)])).catch(() =>
  expect.fail(daemons.map((daemon) => daemon.getOutput()).join('')),
);

test.each([
  ['Apache', `${apacheUrl}/my feed.ics?a=b,c`],
  ['Apache after a redirect', `${apacheUrl}/moved.ics`],
  ...LIGHTTPD_ALGORITHMS.map((algorithm) => [
    `lighttpd with ${algorithm}`,
    `${lighttpdUrl}/${algorithm}.ics`,
  ]),
])('%s rejects a wrong password, and accepts the right one', async (_name, url) => {
  const { api } = cluster;
  const { calendar } = await api.addAndSyncCalendar({ url, auth: { ...auth, password: 'wrong' } });
  expect(calendar.lastError.message).toContain('Check the user name and password');
  const { job } = (await api.patch(`/v1/calendars/${calendar.id}`, { auth })).body;
  expect(await api.waitForJobEnd(job.id)).toMatchObject({ state: 'done', result: { added: 1 } });
  expect(await api.syncCalendar(calendar.id)).toMatchObject({ state: 'done', result: { unchanged: 1 } });
});

test('a nonce that Apache reports as stale is replaced within the attempt', async () => {
  const forwardRequest = ({ url, headers: { authorization } }) =>
    fetch(apacheUrl + url, { headers: { authorization } });
  const challenges = [];
  const { url } = proxy.serveFeedAtPath('/expiring.ics', async (request, response) => {
    // The first Digest request is held until its nonce has expired.
    if (challenges.length === 1) await waitUntil(async () => (await forwardRequest(request)).status === 401);
    const apacheResponse = await forwardRequest(request);
    const challenge = apacheResponse.headers.get('www-authenticate');
    challenges.push(challenge);
    response.writeHead(apacheResponse.status, challenge ? { 'www-authenticate': challenge } : {});
    response.end(await apacheResponse.text());
  });
  expect((await cluster.api.addAndSyncCalendar({ url, auth })).job).toMatchObject({
    state: 'done',
    attempt: 1,
  });
  expect(challenges).toEqual([
    expect.not.stringContaining('stale'),
    expect.stringContaining('stale=true'),
    null,
  ]);
});
