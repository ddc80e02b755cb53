// Records the fixture of test/upgrade.test.ts: a database that a release wrote, and that release's responses.
// Run it from the root of the current checkout. The release supplies only its build, and the test kit is the
// current one.
//
//   git worktree add ../release COMMIT && (cd ../release && npm ci && npm run build)
//   node test/upgrade/record.ts ../release
//   npx biome format --write test/upgrade
//
// It runs the release's dist/calbus.js and writes to test/upgrade/VERSION/, with the release's version.
// It needs pg_dump on PATH. Use Postgres 15, the oldest supported, so that every later one can load the dump.
// Never record a fixture with code other than its release: it would no longer test an upgrade.
import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { ApiClient, createTempDir, startTestNats, startTestPostgres, waitUntil } from '@calbus/testkit';
import pg from 'pg';
import { createSingleEventFeed, createUploadFeed, createWorkFeed } from './feeds.ts';
import { type FixtureInputs, getFixtureUrl, type RecordedResponse } from './fixture.ts';
import { startMockProxy } from './mock-proxy.ts';

const checkoutDirectory = process.argv[2];
assert(checkoutDirectory, 'Usage: node test/upgrade/record.ts RELEASE_CHECKOUT');
const release = JSON.parse(readFileSync(resolve(checkoutDirectory, 'package.json'), 'utf8')).version;

const WINDOW = 'from=2025-02-01&to=2025-05-01';
const MARCH = { from: '2025-03-01', to: '2025-04-01' };

// Only the mock proxy receives requests for these URLs. Each address counts as one host.
const urls = {
  work: 'http://127.0.0.2/work.ics?key=fixture-feed-key',
  redirecting: 'http://127.0.0.2/old.ics',
  redirectTarget: 'http://127.0.0.2/new.ics',
  failing: 'http://127.0.0.2/failing.ics',
  stalled: 'http://127.0.0.2/stalled.ics',
  pruned: 'http://127.0.0.2/pruned.ics',
  rateLimited: 'http://127.0.0.3/rate-limited.ics',
};
const inputs: FixtureInputs = {
  commit: execFileSync('git', ['rev-parse', 'HEAD'], { cwd: checkoutDirectory, encoding: 'utf8' }).trim(),
  recordedAt: '',
  env: {
    CALBUS_SECRET: 'upgrade-fixture-secret-not-for-production',
    CALBUS_ADMIN_TOKEN: 'upgrade-fixture-admin-token',
  },
  credentials: { anonymous: {} },
  signInCode: '',
  feedAuth: { username: 'calendar@example.com', password: 'fixture-feed-password' },
  urls,
  feeds: {
    work: createWorkFeed(3),
    workNext: createWorkFeed(4),
    redirectTarget: createSingleEventFeed('support', 'Support duty'),
    stalled: createSingleEventFeed('stalled', 'Release planning'),
  },
  calendarIds: {},
  unfinishedJobIds: {},
  webhooks: {},
};
const { calendarIds, credentials, unfinishedJobIds, webhooks } = inputs;
const publishedFeedPaths: string[] = [];
const changeCursors: Record<string, string> = {};

const [postgres, nats, proxy] = await Promise.all([startTestPostgres(), startTestNats(), startMockProxy()]);
const dataDirectory = createTempDir();
const database = new pg.Client(postgres.url);
const childProcesses = new Set<ChildProcess>();

/** Starts one of the release's services. Resolves to its URL, which only a gateway has. */
function startService(service: string): Promise<string> {
  const env = {
    ...inputs.env,
    ...proxy.env,
    DATABASE_URL: postgres.url,
    NATS_URL: nats.url,
    CALBUS_DATA_DIR: dataDirectory.path,
    CALBUS_PORT: '0',
    CALBUS_ALLOW_NETWORKS: '127.0.0.0/8',
    OTEL_NODE_RESOURCE_DETECTORS: 'env',
  };
  const args = [resolve(checkoutDirectory as string, 'dist/calbus.js'), service];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  childProcesses.add(child);
  return new Promise((resolveUrl, reject) => {
    let output = '';
    createInterface(child.stderr).on('line', (line) => {
      output += `${line}\n`;
      if (line.includes('"msg":"ready"')) resolveUrl(JSON.parse(line).url);
    });
    child.once('close', () => {
      childProcesses.delete(child);
      reject(new Error(`calbus ${service} exited before it was ready:\n${output}`));
    });
  });
}

/** Kills the processes of `service`, or all processes without one. */
async function killServices(service?: string): Promise<void> {
  const selectedProcesses = [...childProcesses].filter(
    (child) => !service || child.spawnargs.at(-1) === service,
  );
  await Promise.all(selectedProcesses.map((child) => child.kill('SIGKILL') && once(child, 'close')));
}

/** Sends a request and returns the response body. Throws unless the status is 2xx. */
async function sendRequest(api: ApiClient, method: string, path: string, body?: unknown, headers = {}) {
  const response = await api.request(method, path, { body, headers });
  assert(response.status < 300, `${method} ${path} returned ${response.status}: ${response.bytes}`);
  return response.body;
}

function formatBearerHeader(token: string | undefined): Record<string, string> {
  return { authorization: `Bearer ${token}` };
}

async function addCalendar(api: ApiClient, name: keyof typeof urls, settings = {}, expectedState = 'done') {
  const { calendar, job } = await api.addAndSyncCalendar({ url: urls[name], ...settings });
  assert.equal(job.state, expectedState, job.message);
  calendarIds[name] = calendar.id;
}

async function syncFeed(api: ApiClient, name: keyof typeof urls, body: string, headers = {}): Promise<void> {
  proxy.responses.set(urls[name], { body, headers });
  const job = await api.syncCalendar(calendarIds[name]);
  assert.equal(job.state, 'done', job.message);
}

async function addWebhook(api: ApiClient, name: string, settings = {}): Promise<void> {
  const url = `http://127.0.0.4/hooks/${name}?key=fixture-webhook-key`;
  const { webhook, secret } = await sendRequest(api, 'POST', '/v1/webhooks', { url, name, ...settings });
  webhooks[name] = { id: webhook.id, url, secret };
}

async function writeCredentials(admin: ApiClient, member: ApiClient): Promise<void> {
  credentials.admin = formatBearerHeader(admin.token);
  credentials.member = formatBearerHeader(member.token);
  const addToken = (api: ApiClient, scope: string) =>
    sendRequest(api, 'POST', '/v1/tokens', { name: `${scope} token`, scope });
  credentials.readToken = formatBearerHeader((await addToken(member, 'read')).token);
  credentials.metricsToken = formatBearerHeader((await addToken(admin, 'metrics')).token);
  const revokedToken = await addToken(member, 'full');
  await sendRequest(member, 'DELETE', `/v1/tokens/${revokedToken.id}`);
  credentials.revokedToken = formatBearerHeader(revokedToken.token);
  const session = await new ApiClient(member.url).post('/v1/session', { token: member.token });
  credentials.session = { cookie: session.headers.getSetCookie()[0].split(';')[0] };
  const { url } = await sendRequest(member, 'POST', '/v1/sign-in-links');
  inputs.signInCode = url.match(/[\w-]+$/)[0];
}

/** The admin's calendars: a pruned history, and a host pause. */
async function writeAdminCalendars(admin: ApiClient): Promise<void> {
  proxy.responses.set(urls.pruned, { body: createSingleEventFeed('maintenance', 'Maintenance 1') });
  await addCalendar(admin, 'pruned', { refreshSeconds: null, keepPast: false });
  changeCursors.expired = (await sendRequest(admin, 'GET', '/v1/changes')).cursor;
  for (const revision of [2, 3]) {
    await syncFeed(admin, 'pruned', createSingleEventFeed('maintenance', `Maintenance ${revision}`));
  }
  // The only direct database write: the minimum retention is one day, so versions are backdated.
  await database.query(
    "update versions set created_at = created_at - interval '2 days' where calendar_id = $1 and version < 3",
    [calendarIds.pruned],
  );
  await sendRequest(admin, 'PUT', '/v1/history/settings', { retentionDays: 1 });
  // A scheduler prunes when it starts.
  await startService('scheduler');
  await waitUntil(async () => (await database.query('select from pruned_history')).rowCount);
  await sendRequest(admin, 'PUT', '/v1/history/settings', { retentionDays: 36_500 });

  proxy.responses.set(urls.rateLimited, { status: 429, headers: { 'retry-after': '3600' } });
  await addCalendar(admin, 'rateLimited', {}, 'failed');
}

/** The member's calendars at their first version, and the webhooks that receive the later ones. */
async function writeMemberCalendars(member: ApiClient): Promise<void> {
  proxy.responses.set(urls.work, { body: createWorkFeed(1) });
  await addCalendar(member, 'work', {
    auth: inputs.feedAuth,
    externalId: 'crm-1',
    userAgent: 'fixture-agent/1',
    refreshSeconds: 3600,
  });
  proxy.responses.set(urls.redirecting, { status: 301, headers: { location: urls.redirectTarget } });
  proxy.responses.set(urls.redirectTarget, { body: inputs.feeds.redirectTarget });
  await addCalendar(member, 'redirecting', { name: 'Support', charset: 'utf-8' });
  proxy.responses.set(urls.failing, { body: createSingleEventFeed('training', 'Training') });
  await addCalendar(member, 'failing', { name: 'Training' });
  const upload = await sendRequest(
    member,
    'POST',
    '/v1/calendars?name=Planning&timeZone=America/New_York',
    Buffer.from(createUploadFeed(), 'latin1'),
    { 'content-type': 'text/calendar; charset=windows-1252' },
  );
  assert.equal((await member.waitForJobEnd(upload.job.id)).state, 'done');
  calendarIds.upload = upload.calendar.id;
  changeCursors.old = (await sendRequest(member, 'GET', '/v1/changes?cursor=now')).cursor;

  await addWebhook(member, 'active');
  await addWebhook(member, 'paused', { paused: true, calendars: [calendarIds.work, calendarIds.failing] });
  await addWebhook(member, 'unavailable', { eventTypes: ['calendar.recovered'] });
  proxy.responses.set(webhooks.unavailable.url, { status: 503, headers: { 'retry-after': '3600' } });
  // A test message has one attempt, so this produces a failed delivery.
  proxy.responses.set(webhooks.active.url, { status: 500 });
  await sendRequest(member, 'POST', `/v1/webhooks/${webhooks.active.id}/test`);
  await waitForDeliveries(member, 'active', ([delivery]) => delivery.state === 'failed');
  proxy.responses.set(webhooks.active.url, { status: 204 });
}

function waitForDeliveries(
  api: ApiClient,
  name: string,
  predicate: (deliveries: { state: string; attemptCount: number }[]) => boolean,
) {
  return waitUntil(
    async () => predicate(await api.listAllItems(`/v1/webhooks/${webhooks[name].id}/deliveries`)),
    {
      description: `the deliveries of webhook "${name}"`,
    },
  );
}

async function writeTimesheet(member: ApiClient): Promise<void> {
  await sendRequest(member, 'PUT', '/v1/timesheet/settings', {
    author: 'Example Consulting',
    timeZone: 'Europe/Berlin',
    me: ['consulting@example.com'],
    allDayHours: 7.5,
    rules: [
      { match: { title: 'lunch' }, excluded: true },
      { match: { title: 'acme' }, client: 'Acme', project: 'Platform' },
      { match: { attendeeDomain: 'globex.example.com' }, client: 'Globex', project: 'Design' },
      { match: { category: 'Field' }, client: 'Globex', project: 'Plant' },
      { match: { calendar: 'Support' }, client: 'Acme', project: 'Support', billable: false },
    ],
    clients: [
      {
        name: 'Acme',
        currency: 'EUR',
        rates: [{ hourly: '100' }, { from: '2025-03-15', hourly: '120.50' }],
        rounding: { minutes: 15, mode: 'up', per: 'entry' },
      },
      {
        name: 'Globex',
        currency: 'JPY',
        rates: [{ hourly: '15000' }, { from: '2025-03-25' }],
        rounding: { minutes: 30, mode: 'nearest', per: 'day' },
      },
    ],
  });
  const { entries, leftOut } = (await member.get('/v1/timesheet', MARCH)).body;
  const occurrences = [...entries, ...leftOut].map(({ occurrence }) => occurrence);
  const adjustments = {
    'Acme standup': { minutes: 35, title: 'Extended standup' },
    'Event without a UID': { client: 'Globex', project: null, billable: false },
    'Acme sales call': { excluded: false },
    Appointment: { excluded: true },
  };
  for (const [summary, adjustment] of Object.entries(adjustments)) {
    const occurrence = occurrences.find((candidate) => candidate.summary === summary);
    assert(occurrence, `The timesheet has no occurrence with summary "${summary}".`);
    await sendRequest(member, 'PUT', '/v1/timesheet/adjustments', { occurrence, adjustment });
  }
  for (const entry of [
    { date: '2025-03-03', minutes: 50, title: 'Travel, "on site"', client: 'Acme', project: 'Platform' },
    { date: '2025-03-20', minutes: 20, client: 'Globex', billable: false },
  ]) {
    await sendRequest(member, 'POST', '/v1/timesheet/entries', entry);
  }
  await sendRequest(member, 'POST', '/v1/timesheet/locks', {
    ...MARCH,
    client: 'Acme',
    note: 'Invoice 2025-03',
  });
}

/** Runs after the lock, so that the timesheet has differences. */
async function writeLaterVersions(member: ApiClient): Promise<void> {
  await syncFeed(member, 'work', createWorkFeed(2));
  await syncFeed(member, 'work', inputs.feeds.work, {
    etag: '"3"',
    'last-modified': 'Tue, 01 Apr 2025 00:00:00 GMT',
  });
  const failCalendar = async () => {
    proxy.responses.set(urls.failing, { status: 404 });
    assert.equal((await member.syncCalendar(calendarIds.failing)).state, 'failed');
  };
  await failCalendar();
  await syncFeed(member, 'failing', createSingleEventFeed('training', 'Training'));
  await failCalendar();

  // Two versions and three health changes, after the test message.
  await waitForDeliveries(
    member,
    'active',
    (deliveries) => deliveries.filter(({ state }) => state === 'delivered').length === 5,
  );
  await waitForDeliveries(member, 'paused', (deliveries) => deliveries.length === 5);
  await waitForDeliveries(member, 'unavailable', ([delivery]) => delivery.attemptCount === 1);

  for (const settings of [
    { name: 'Availability', calendars: [calendarIds.work, calendarIds.redirecting] },
    { name: 'Details', calendars: [calendarIds.work], details: true, futureDays: 30 },
    { name: 'Search', calendars: [calendarIds.work], details: true, q: 'inspection' },
  ]) {
    const { url } = await sendRequest(member, 'POST', '/v1/published-feeds', { ...settings, pastDays: 3660 });
    publishedFeedPaths.push(new URL(url).pathname);
  }
}

/** Creates a cancelled job, a fetching job, a job queued behind it, and an unparsed upload. */
async function writeUnfinishedJobs(admin: ApiClient): Promise<void> {
  proxy.responses.set(urls.stalled, 'stall');
  const { calendar, job } = await sendRequest(admin, 'POST', '/v1/calendars', { url: urls.stalled });
  calendarIds.stalled = calendar.id;
  await waitUntil(() => proxy.getRequests(urls.stalled).length === 1);
  await sendRequest(admin, 'POST', `/v1/jobs/${job.id}/cancel`);
  const startRefresh = async () =>
    (await sendRequest(admin, 'POST', `/v1/calendars/${calendar.id}/refresh`)).job.id;
  unfinishedJobIds.download = await startRefresh();
  await waitUntil(() => proxy.getRequests(urls.stalled).length === 2);
  await waitUntil(async () => (await database.query("select from jobs where state = 'fetching'")).rowCount);
  unfinishedJobIds.follower = await startRefresh();

  await killServices('parser');
  const upload = await sendRequest(
    admin,
    'POST',
    '/v1/calendars',
    createSingleEventFeed('import', 'Imported event'),
  );
  calendarIds.unparsedUpload = upload.calendar.id;
  unfinishedJobIds.upload = upload.job.id;
}

async function recordResponses(gatewayUrl: string): Promise<RecordedResponse[]> {
  const recordedResponses: RecordedResponse[] = [];
  async function recordResponse(caller: string, path: string, expectedStatus = 200) {
    const { status, body, bytes } = await new ApiClient(gatewayUrl).request('GET', path, {
      headers: credentials[caller],
    });
    assert.equal(status, expectedStatus, `GET ${path} as ${caller} returned ${status}: ${bytes}`);
    recordedResponses.push({ caller, path, status, body });
    return body;
  }
  /** Records the first page of a list, and the second with the release's cursor. */
  async function recordTwoPages(caller: string, path: string): Promise<void> {
    const page = await recordResponse(caller, path);
    await recordResponse(caller, `${path}&cursor=${page.next ?? page.cursor}`);
  }

  for (const caller of ['admin', 'member', 'readToken', 'session']) await recordResponse(caller, '/v1/me');
  await recordResponse('revokedToken', '/v1/me', 401);
  await recordResponse('metricsToken', '/v1/me', 403);
  await recordResponse('member', '/v1/users', 403);
  await recordResponse('admin', `/v1/calendars/${calendarIds.work}`, 404);
  await recordTwoPages('admin', '/v1/users?limit=1');
  for (const caller of ['admin', 'member']) {
    for (const path of [
      'calendars',
      'jobs',
      'history/settings',
      'timesheet/settings',
      `occurrences?${WINDOW}`,
    ]) {
      await recordResponse(caller, `/v1/${path}`);
    }
    await recordTwoPages(caller, '/v1/tokens?limit=1');
    await recordResponse(caller, '/v1/changes');
  }

  const { work, upload, redirecting, pruned } = calendarIds;
  await recordResponse('session', `/v1/calendars/${work}`);
  await recordResponse('member', '/v1/calendars?externalId=crm-1');
  await recordTwoPages('member', '/v1/calendars?limit=1');
  await recordTwoPages('member', '/v1/jobs?limit=1');
  await recordResponse('member', '/v1/jobs?state=failed');
  await recordResponse('admin', '/v1/jobs?running=true');
  await recordResponse('admin', `/v1/jobs/${unfinishedJobIds.download}`);

  await recordTwoPages('member', `/v1/occurrences?${WINDOW}&limit=3`);
  for (const query of [
    `${WINDOW}&calendar=${work}&asOf=1`,
    `${WINDOW}&calendar=${work}&asOf=2`,
    `${WINDOW}&q=budget`,
    `${WINDOW}&q=caf%C3%A9`,
    'from=2025-03-11&to=2025-03-14&tz=Asia/Tokyo',
    `from=2040-01-01&to=2040-06-01&calendar=${upload}`,
  ]) {
    await recordResponse('member', `/v1/occurrences?${query}`);
  }
  await recordResponse('admin', `/v1/occurrences?${WINDOW}&calendar=${pruned}&asOf=1`, 410);
  await recordResponse('admin', `/v1/occurrences?${WINDOW}&calendar=${pruned}&asOf=2`);

  await recordResponse('member', `/v1/changes?cursor=${changeCursors.old}`);
  await recordResponse('admin', `/v1/changes?cursor=${changeCursors.expired}`, 410);
  await recordTwoPages('member', '/v1/changes?limit=1');
  await recordTwoPages('member', `/v1/calendars/${work}/changes?limit=1`);
  await recordResponse('member', `/v1/calendars/${upload}/changes?version=1`);

  await recordResponse('member', `/v1/timesheet?${WINDOW}`);
  await recordResponse('member', `/v1/timesheet?${WINDOW}&format=csv`);
  await recordResponse('member', `/v1/timesheet?${WINDOW}&client=globex`);
  await recordResponse('member', '/v1/timesheet/locks');

  await recordResponse('member', `/v1/freebusy?${WINDOW}`);
  await recordResponse('readToken', `/v1/freebusy?${WINDOW}&calendar=${redirecting}`);
  await recordResponse('member', '/v1/published-feeds');
  for (const path of publishedFeedPaths) await recordResponse('anonymous', path);

  await recordResponse('member', '/v1/webhooks');
  for (const { id } of Object.values(webhooks)) {
    await recordResponse('member', `/v1/webhooks/${id}`);
    const { items } = await recordResponse('member', `/v1/webhooks/${id}/deliveries`);
    await recordResponse('member', `/v1/webhooks/${id}/deliveries/${items.at(-1).id}`);
  }
  await recordTwoPages('member', `/v1/webhooks/${webhooks.active.id}/deliveries?limit=1`);
  return recordedResponses;
}

/** Returns plain SQL without psql meta-commands or settings that depend on the server's version. */
function dumpDatabase(): string {
  const options = ['--no-owner', '--no-privileges', '--column-inserts', '--rows-per-insert=1000'];
  const env = { ...process.env, PGTZ: 'UTC' };
  const statements = execFileSync('pg_dump', [...options, postgres.url], { env, encoding: 'utf8' })
    .replace(/^(--|\\|SET |SELECT pg_catalog\.set_config).*\n/gm, '')
    // As in the migration, a server that was built without lz4 keeps its default compression.
    .replace(
      /^ALTER .* SET COMPRESSION lz4;$/gm,
      (statement) => `DO $$ BEGIN ${statement} EXCEPTION WHEN feature_not_supported THEN END $$;`,
    )
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  return `-- Written by calbus ${release} and dumped by test/upgrade/record.ts. Do not edit.\n\n${statements}\n`;
}

try {
  await database.connect();
  const services = ['gateway', 'fetcher', 'parser', 'relay', 'scheduler', 'notifier'];
  const [gatewayUrl] = await Promise.all(services.map(startService));
  const admin = new ApiClient(gatewayUrl, inputs.env.CALBUS_ADMIN_TOKEN);
  const member = await admin.createUserClient('consulting');
  await writeCredentials(admin, member);
  await writeAdminCalendars(admin);
  await writeMemberCalendars(member);
  await writeTimesheet(member);
  await writeLaterVersions(member);
  await writeUnfinishedJobs(admin);

  // Without workers, no row changes between the recorded responses and the dump.
  await killServices();
  await nats.restartWithoutData();
  const recordedResponses = await recordResponses(await startService('gateway'));
  inputs.recordedAt = new Date().toISOString();
  mkdirSync(getFixtureUrl(release, ''), { recursive: true });
  writeFileSync(getFixtureUrl(release, 'database.sql'), dumpDatabase());
  writeFileSync(
    getFixtureUrl(release, 'answers.jsonl'),
    recordedResponses.map((response) => `${JSON.stringify(response)}\n`).join(''),
  );
  writeFileSync(getFixtureUrl(release, 'inputs.json'), `${JSON.stringify(inputs, null, 2)}\n`);
} finally {
  await killServices();
  await database.end();
  await Promise.all([postgres.stop(), nats.stop(), proxy.stop()]);
  dataDirectory.remove();
}
