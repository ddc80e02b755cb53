import { FETCH_STREAM, getStreamInfo, openBusConnection } from '@calbus/bus';
import {
  ApiClient,
  createGoogleFeed,
  createLargeFeed,
  createLatch,
  startCluster,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';

const cluster = await startCluster({ gateways: 2, parsers: 2 });
const feedServer = await startFeedServer();
const { api } = cluster;
const { db } = cluster.database;
const secondApi = new ApiClient(cluster.gateways[1].url, cluster.token);
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const createFeed = (summary) => createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00', summary }]);
const FEED_BODY = createFeed('Meeting');
const serveFeed = () => feedServer.serveFeed(FEED_BODY).url;
const getStatuses = async (requests) => (await Promise.all(requests)).map(({ status }) => status);
const getCalendar = async (id) => (await api.get(`/v1/calendars/${id}`)).body.calendar;
const waitUntilDrained = () =>
  waitUntil(async () => (await api.listAllItems('/v1/jobs', { running: true })).length === 0);

describe('concurrent writes', () => {
  it('give one URL to one calendar', async () => {
    const calendarIds = [];
    for (const url of [serveFeed(), serveFeed()])
      calendarIds.push((await api.addAndSyncCalendar({ url })).calendar.id);
    for (let round = 0; round < 15; round++) {
      const url = serveFeed();
      const statuses = await getStatuses([
        api.patch(`/v1/calendars/${calendarIds[0]}`, { url }),
        secondApi.patch(`/v1/calendars/${calendarIds[1]}`, { url }),
        secondApi.post('/v1/calendars', { url }),
      ]);
      expect(statuses.sort()).toEqual([expect.toBeOneOf([200, 201]), 409, 409]);
    }
  });

  it('add each feed once in bulk requests of opposite order', async () => {
    for (let round = 0; round < 5; round++) {
      const url = serveFeed();
      const calendars = Array.from({ length: 250 }, (_, index) => ({ url: `${url}?${index}` }));
      const user = await api.createUserClient();
      const responses = await Promise.all([
        user.post('/v1/calendars/bulk', { calendars }),
        user.post('/v1/calendars/bulk', { calendars: calendars.toReversed() }),
      ]);
      expect(responses.map(({ status }) => status)).toEqual([200, 200]);
      expect(responses.flatMap(({ body }) => body.items).filter(({ created }) => created)).toHaveLength(250);
      expect((await api.delete(`/v1/users/${(await user.get('/v1/me')).body.user.id}`)).status).toBe(204);
    }
  });

  it('delete a calendar beside a refresh and an upload', async () => {
    for (let round = 0; round < 25; round++) {
      const { url } = feedServer.serveFeed(
        createLargeFeed({ seriesCount: 200 }),
        createLargeFeed({ seriesCount: 100, seed: round }),
      );
      const path = `/v1/calendars/${(await api.addAndSyncCalendar({ url })).calendar.id}`;
      await api.post(`${path}/refresh`);
      const [deleteStatus, ...otherStatuses] = await getStatuses([
        api.delete(path),
        secondApi.post(`${path}/refresh`),
        secondApi.put(`${path}/feed`, FEED_BODY),
      ]);
      expect(deleteStatus).toBe(204);
      for (const status of otherStatuses) expect([202, 404]).toContain(status);
    }
  });

  it('leave exact job counts and no error in any log', async () => {
    await waitUntilDrained();
    await cluster.schedulers[0].restart();
    await waitUntil(
      async () => (await db.selectFrom('job_counts').select('backend_pid').distinct().execute()).length === 1,
    );
    expect((await api.get('/v1/status')).body.lanes).toMatchObject(Array(2).fill({ depth: 0, active: 0 }));
    expect(cluster.getOutput()).not.toContain('unexpected error');
  });
});

describe('a retry', () => {
  it('is refused for an upload that a later sync has superseded', async () => {
    const { calendar } = await api.addAndSyncCalendar({ url: serveFeed() });
    await Promise.all(cluster.parsers.map((parser) => parser.kill('SIGTERM')));
    const { job } = (await api.put(`/v1/calendars/${calendar.id}/feed`, createFeed('Old'))).body;
    await api.post(`/v1/jobs/${job.id}/cancel`);
    await Promise.all(cluster.parsers.map((parser) => parser.restart()));
    await api.syncCalendar(calendar.id);
    expect(await api.post(`/v1/jobs/${job.id}/retry`)).toMatchObject({
      status: 409,
      body: { code: 'job_superseded' },
    });
    expect((await getCalendar(calendar.id)).url).toBe(calendar.url);
  });

  it('of all failed calendars includes one whose last job was cancelled', async () => {
    const user = await api.createUserClient();
    const feed = feedServer.serveFeed(404, { latch: createLatch() }, FEED_BODY);
    const { calendar } = await user.addAndSyncCalendar({ url: feed.url, refreshSeconds: null });
    const { job } = (await user.post(`/v1/calendars/${calendar.id}/refresh`)).body;
    await waitUntil(() => feed.requests.length === 2);
    expect((await user.post('/v1/jobs/retry')).body.retried).toBe(0);
    await user.post(`/v1/jobs/${job.id}/cancel`);
    expect((await user.post('/v1/jobs/retry')).body).toEqual({ retried: 1, left: 0 });
    await waitUntil(async () => (await user.get(`/v1/calendars/${calendar.id}`)).body.calendar.version === 1);
  });
});

describe('one bad row', () => {
  async function addDueCalendars(prepareFirstCalendar) {
    await cluster.schedulers[0].kill('SIGTERM');
    const calendars = Array.from({ length: 10 }, () => ({ url: serveFeed(), refreshSeconds: null }));
    const ids = (await api.post('/v1/calendars/bulk', { calendars })).body.items.map(
      ({ calendar }) => calendar.id,
    );
    await prepareFirstCalendar(ids[0]);
    await cluster.schedulers[0].restart();
    for (const id of ids.slice(1)) await waitUntil(async () => (await getCalendar(id)).version === 1);
    return ids[0];
  }

  const rejectJobWrites = (name, calendarId, condition) =>
    sql
      .raw(
        `alter table jobs add constraint ${name} check (calendar_id <> '${calendarId}' or not (${condition}))`,
      )
      .execute(db);

  it('with a stored host name of 4,087 characters stops no scheduled refresh', async () => {
    const host = Buffer.from(crypto.getRandomValues(new Uint8Array(2044)))
      .toString('hex')
      .slice(1);
    const id = await addDueCalendars((id) =>
      db.updateTable('calendars').set({ host }).where('id', '=', id).execute(),
    );
    await waitUntil(async () => (await getCalendar(id)).version === 1);
  });

  it('whose job cannot be inserted is postponed', async () => {
    const id = await addDueCalendars((id) => rejectJobWrites('no_insert', id, 'true'));
    await waitUntil(async () => Date.parse((await getCalendar(id)).nextRefreshAt) > Date.now());
    const [rejectedStatus, otherStatus] = await getStatuses([
      api.post(`/v1/calendars/${id}/refresh`),
      api.post('/v1/calendars', { url: serveFeed() }),
    ]);
    expect([rejectedStatus, otherStatus]).toEqual([500, 201]);
  });

  it('whose job cannot be requeued fails that job', async () => {
    const id = await addDueCalendars((id) =>
      rejectJobWrites('no_requeue', id, "state = 'done' or epoch > 0"),
    );
    await waitUntil(async () => (await getCalendar(id)).lastError?.code === 'worker_crashed');
  });
});

it('ends a long poll whose signal was aborted before it started to wait', async () => {
  const latch = createLatch();
  const { job } = (
    await api.post('/v1/calendars', { url: feedServer.serveFeed({ body: FEED_BODY, latch }).url })
  ).body;
  const gateway = await cluster.startService('gateway', { CALBUS_DRAIN_MS: 50_000 });
  const client = new ApiClient(gateway.url, cluster.token);
  const { response } = await db.transaction().execute(async (trx) => {
    await sql`lock table jobs`.execute(trx);
    const response = client.get(`/v1/jobs/${job.id}`, { wait: 3600 });
    const blockedQuery = sql`select from pg_stat_activity where wait_event_type = 'Lock' and query like '%select * from "jobs" where id%'`;
    // The transaction's own queries keep it from the idle timeout.
    await waitUntil(
      async () => (await Promise.all([blockedQuery.execute(db), sql`select 1`.execute(trx)]))[0].rows.length,
    );
    void gateway.kill('SIGTERM');
    await waitUntil(() => gateway.stderr.includes('stopping'));
    return { response };
  });
  expect((await response).body.job.running).toBe(true);
  latch.release();
});

it('replaces the work stream of release 0.1.0, and completes the jobs that it held', async () => {
  await Promise.all(cluster.fetchers.map((fetcher) => fetcher.kill('SIGTERM')));
  const { job } = (await api.post('/v1/calendars', { url: serveFeed() })).body;
  const processes = cluster.processes.filter(
    (service) => service.running || cluster.fetchers.includes(service),
  );
  await Promise.all(processes.map((service) => service.kill()));
  const { nats, jetStream, jetStreamManager } = await openBusConnection('test', {
    NATS_URL: cluster.nats.url,
  });
  for (const name of ['CALBUS_WORK', 'CALBUS_PARSE']) await jetStreamManager.streams.delete(name);
  await jetStreamManager.streams.add({ name: 'CALBUS_WORK', subjects: ['sync.>'], retention: 'workqueue' });
  const consumer = {
    durable_name: 'fetch-manual',
    filter_subject: 'sync.fetch.manual.>',
    ack_policy: 'explicit',
  };
  await jetStreamManager.consumers.add('CALBUS_WORK', consumer);
  await jetStream.publish(`sync.fetch.manual.${job.id}.0`, '{}\n');
  await nats.close();
  await Promise.all(processes.map((service) => service.restart()));
  api.url = cluster.gateways[0].url;
  expect((await api.waitForJobEnd(job.id)).state).toBe('done');
});

it("deletes a scheduled job's command if it is cancelled before its sequence number is saved", async () => {
  const [blockedServer, latch] = [await startFeedServer(), createLatch()];
  const bus = await openBusConnection('test', { NATS_URL: cluster.nats.url });
  onTestFinished(() => Promise.all([bus.nats.close(), blockedServer.stop()]));
  const countCommands = async () => (await getStreamInfo(bus, FETCH_STREAM)).state.messages;
  const user = await api.createUserClient();
  const feed = blockedServer.serveFeed({ body: FEED_BODY, latch });
  const calendars = Array.from({ length: 20 }, (_, index) => ({ url: `${feed.url}?${index}` }));
  await waitUntil(async () => (await countCommands()) === 0);
  await user.post('/v1/calendars/bulk', { calendars });
  await waitUntil(async () => (await countCommands()) === 20);
  for (const { id } of await user.listAllItems('/v1/jobs')) await user.post(`/v1/jobs/${id}/cancel`);
  await waitUntil(async () => (await countCommands()) === 0);
  latch.release();
});
