import { randomUUID } from 'node:crypto';
import { createClient } from '@calbus/client';
import {
  ApiClient,
  createGoogleFeed,
  dumpRows,
  startCluster,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, expect, onTestFinished, test } from 'vitest';

const [cluster, feedServer] = await Promise.all([startCluster({ gateways: 2 }), startFeedServer()]);
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));
const { db } = cluster.database;

const ENTRIES_PATH = '/v1/timesheet/entries';
const ENTRY = { date: '2026-03-02', minutes: 30, client: 'Acme' };
const createFeed = (summary = 'Meeting') =>
  createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00', summary }]);

const postWithKey = (api, key, path, body) =>
  api.request('POST', path, { body, headers: { 'idempotency-key': key } });
const useSecondGateway = ({ token }) => new ApiClient(cluster.gateways[1].url, token);
const countRows = async (table) => (await sql`select from ${sql.table(table)}`.execute(db)).rows.length;
const findKeyRow = (key) =>
  db.selectFrom('idempotency_keys').selectAll().where('key', '=', key).executeTakeFirst();
const updateKeyRow = (key, columns) =>
  db.updateTable('idempotency_keys').set(columns).where('key', '=', key).execute();

/** Blocks writes to `table` until the returned function is called. */
async function lockTable(table) {
  const trx = await db.startTransaction().execute();
  await sql`set local idle_in_transaction_session_timeout = 0; lock table ${sql.table(table)} in share mode`.execute(
    trx,
  );
  return () => trx.rollback().execute();
}

/** Makes storing a reply fail until the returned function is called. */
async function rejectReplies() {
  await sql`alter table idempotency_keys add constraint no_reply check (sealed_reply is null) not valid`.execute(
    db,
  );
  const dropConstraint = () =>
    sql`alter table idempotency_keys drop constraint if exists no_reply`.execute(db);
  onTestFinished(dropConstraint);
  return dropConstraint;
}

const adminApi = cluster.api;
const { calendar } = await adminApi.addAndSyncCalendar(createFeed('Admin'));
const { webhook } = (
  await adminApi.post('/v1/webhooks', {
    url: feedServer.serveFeed(204).url,
    eventTypes: ['calendar.failing'],
  })
).body;

const TRANSACTIONAL_CASES = [
  [ENTRIES_PATH, 'timesheet_entries', ENTRY],
  ['/v1/tokens', 'tokens', { name: 'Script' }],
  ['/v1/users', 'users', { name: 'User' }],
  ['/v1/webhooks', 'webhooks', { url: feedServer.serveFeed(204).url, eventTypes: ['calendar.failing'] }],
  ['/v1/published-feeds', 'published_feeds', { calendars: [calendar.id] }],
  ['/v1/sign-in-links', 'sessions', {}],
];

test.each([
  ...TRANSACTIONAL_CASES,
  ['/v1/calendars', 'calendars', { url: feedServer.serveFeed(createFeed()).url }],
  ['/v1/calendars', 'calendars', createFeed()],
  [`/v1/webhooks/${webhook.id}/test`, 'webhook_deliveries', {}],
  [
    '/v1/timesheet/locks',
    'timesheet_locks',
    { from: '2026-03-01', to: '2026-04-01', client: 'Acme', acknowledge: true },
  ],
])(
  'concurrent duplicates on two gateways have one effect and one response: case %#',
  async (path, table, body) => {
    const [key, initialRowCount] = [randomUUID(), await countRows(table)];
    const clients = [adminApi, useSecondGateway(adminApi)];
    const responses = await Promise.all(
      [...clients, ...clients].map((api) => postWithKey(api, key, path, body)),
    );
    expect(responses[0].status).toBeLessThan(300);
    expect(new Set(responses.map(({ status, bytes }) => `${status} ${bytes}`)).size).toBe(1);
    expect(responses.filter(({ headers }) => headers.has('idempotent-replayed'))).toHaveLength(3);
    expect(await countRows(table)).toBe(initialRowCount + 1);
  },
);

test('a key belongs to one user and one request', async () => {
  const [api, otherApi] = [await adminApi.createUserClient(), await adminApi.createUserClient()];
  const { body } = await postWithKey(api, 'key', ENTRIES_PATH, ENTRY);
  expect((await postWithKey(api, 'key', ENTRIES_PATH, { billable: true, ...ENTRY })).body).toEqual(body);
  expect((await postWithKey(otherApi, 'key', ENTRIES_PATH, ENTRY)).body.entry.id).not.toBe(body.entry.id);
  expect((await postWithKey(api, 'other key', ENTRIES_PATH, ENTRY)).body.entry.id).not.toBe(body.entry.id);

  await postWithKey(api, 'file', '/v1/calendars', createFeed('First'));
  const initialChunkCount = await countRows('upload_chunks');
  for (const request of [
    ['key', ENTRIES_PATH, { ...ENTRY, minutes: 31 }],
    ['key', '/v1/tokens', { name: 'Script' }],
    ['file', '/v1/calendars', createFeed('Second')],
  ])
    expect((await postWithKey(api, ...request)).body).toMatchObject({
      status: 422,
      code: 'idempotency_key_reused',
    });
  expect(await countRows('upload_chunks')).toBe(initialChunkCount);

  const { token } = (await api.post('/v1/tokens', { name: 'Reader', scope: 'read' })).body;
  expect((await postWithKey(new ApiClient(api.url, token), 'key', ENTRIES_PATH, ENTRY)).status).toBe(403);
  for (const invalidKey of ['', 'x'.repeat(256)])
    expect((await postWithKey(api, invalidKey, ENTRIES_PATH, ENTRY)).body.issues).toMatchObject([
      { path: ['idempotencyKey'] },
    ]);
  expect((await api.request('GET', '/v1/me', { headers: { 'idempotency-key': 'key' } })).status).toBe(200);
});

test('the SDK shares a key between HTTP and a socket, and a repeated deletion succeeds', async () => {
  const client = createClient({ server: cluster.url, token: (await adminApi.createUserClient()).token });
  const socket = client.connect();
  onTestFinished(() => socket.close());
  const { entry } = await client.addManualEntry(ENTRY, { idempotencyKey: 'add' });
  expect(await socket.call('addManualEntry', ENTRY, { idempotencyKey: 'add' })).toEqual({ entry });
  const deleteEntry = () => client.deleteManualEntry({ entryId: entry.id }, { idempotencyKey: 'delete' });
  expect([await deleteEntry(), await deleteEntry()]).toEqual([null, null]);
});

test('a failed request can be retried with its key', async () => {
  const api = await adminApi.createUserClient();
  const lockPeriod = () =>
    postWithKey(api, 'lock', '/v1/timesheet/locks', {
      from: '2026-03-01',
      to: '2026-04-01',
      client: 'Acme',
      acknowledge: true,
    });
  expect((await lockPeriod()).body.code).toBe('nothing_to_lock');
  await api.post(ENTRIES_PATH, ENTRY);
  expect((await lockPeriod()).status).toBe(201);
  expect((await postWithKey(api, 'upload', '/v1/calendars', 'text')).body.code).toBe('not_a_calendar');
  expect((await postWithKey(api, 'upload', '/v1/calendars', createFeed())).status).toBe(201);
});

test('a stored reply is encrypted', async () => {
  const { token } = (await postWithKey(adminApi, 'secret', '/v1/tokens', { name: 'Script' })).body;
  const { sealed_reply: sealedReply } = await findKeyRow('secret');
  expect([...(await dumpRows(db)), Buffer.from(sealedReply.split('.')[1], 'base64')].join()).not.toContain(
    token,
  );
});

test.each(TRANSACTIONAL_CASES)(
  '%s has no effect if its reply cannot be stored',
  async (path, table, body) => {
    const [key, initialRowCount] = [randomUUID(), await countRows(table)];
    const acceptReplies = await rejectReplies();
    expect((await postWithKey(adminApi, key, path, body)).status).toBe(500);
    expect(await countRows(table)).toBe(initialRowCount);
    await acceptReplies();
    expect((await postWithKey(adminApi, key, path, body)).status).toBe(201);
  },
);

test('an upload whose reply was not stored is not repeated', async () => {
  const api = await adminApi.createUserClient();
  await rejectReplies();
  expect((await postWithKey(api, 'interrupted', '/v1/calendars', createFeed())).status).toBe(201);
  await updateKeyRow('interrupted', { lease_expires_at: new Date(0) });
  expect((await postWithKey(api, 'interrupted', '/v1/calendars', createFeed())).body.code).toBe(
    'outcome_unknown',
  );
  expect(await api.listAllItems('/v1/calendars')).toHaveLength(1);
});

test('a call renews its lease, and is rolled back if it has lost its claim', async () => {
  const initialRowCount = await countRows('timesheet_entries');
  const unlockTable = await lockTable('timesheet_entries');
  const pendingResponse = postWithKey(adminApi, 'fenced', ENTRIES_PATH, ENTRY);
  const { lease_expires_at: initialLeaseEnd } = await waitUntil(() => findKeyRow('fenced'));
  await waitUntil(async () => (await findKeyRow('fenced')).lease_expires_at > initialLeaseEnd);
  await updateKeyRow('fenced', { claim_id: randomUUID() });
  await unlockTable();
  expect((await pendingResponse).body.code).toBe('idempotency_key_in_use');
  expect(await countRows('timesheet_entries')).toBe(initialRowCount);
});

test('a retry takes over from a killed gateway, and expired keys are reusable and pruned', async () => {
  const initialRowCount = await countRows('timesheet_entries');
  const unlockTable = await lockTable('timesheet_entries');
  const pendingResponse = postWithKey(useSecondGateway(adminApi), 'killed', ENTRIES_PATH, ENTRY).catch(
    () => null,
  );
  await waitUntil(() => findKeyRow('killed'));
  await cluster.gateways[1].kill();
  await Promise.all([unlockTable(), pendingResponse]);
  await updateKeyRow('killed', { lease_expires_at: new Date(0) });
  expect((await postWithKey(adminApi, 'killed', ENTRIES_PATH, ENTRY)).status).toBe(201);
  expect(await countRows('timesheet_entries')).toBe(initialRowCount + 1);

  await updateKeyRow('killed', { expires_at: new Date(0) });
  expect((await postWithKey(adminApi, 'killed', '/v1/tokens', { name: 'Script' })).status).toBe(201);
  const keyCount = await countRows('idempotency_keys');
  await updateKeyRow('killed', { expires_at: new Date(0) });
  await cluster.startService('gateway');
  await waitUntil(async () => !(await findKeyRow('killed')));
  expect(await countRows('idempotency_keys')).toBe(keyCount - 1);
});
