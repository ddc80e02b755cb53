import {
  ApiClient,
  createGoogleFeed,
  createLargeFeed,
  createLatch,
  createOutlookFeed,
  startCluster,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { afterAll, describe, expect, it } from 'vitest';

const cluster = await startCluster({ gateways: 2, fetchers: 2, parsers: 2, migrated: false });
const feedServer = await startFeedServer();
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));
const [firstGateway, secondGateway] = cluster.gateways.map(({ url }) => new ApiClient(url, cluster.token));

// DST starts in Europe/Copenhagen on 29 March 2026.
const EVENTS = [
  {
    uid: 'weekly',
    summary: 'Stand-up',
    start: '2026-03-16T09:00',
    rrule: 'FREQ=WEEKLY',
    exdates: ['2026-03-23T09:00'],
  },
  { uid: 'weekly', summary: 'Stand-up, late', start: '2026-04-06T14:00', recurrenceId: '2026-04-06T09:00' },
  { uid: 'holiday', summary: 'Påske', start: '2026-04-02' },
];

describe.each([
  ['Google', createGoogleFeed],
  ['Outlook', createOutlookFeed],
])('an export from %s', (_provider, createFeed) => {
  it('is added on one gateway, reports progress on both, and expands to the expected occurrences', async () => {
    const latch = createLatch();
    const body = createFeed(EVENTS);
    const { url } = feedServer.serveFeed({ body, latch, blockAfterBytes: 200 });
    const [requestSocket, subscriberSocket] = await Promise.all([
      firstGateway.openSocket(),
      secondGateway.openSocket(),
    ]);

    const { calendar, job } = await requestSocket.call('addCalendar', { url });
    await subscriberSocket.call('subscribeToJob', { jobId: job.id });
    await waitUntil(() =>
      subscriberSocket
        .getProgressUpdates(job.id)
        .some(({ state, bytes }) => state === 'fetching' && bytes === 200),
    );
    latch.release();

    for (const socket of [requestSocket, subscriberSocket]) {
      expect(await socket.waitForJobEnd(job.id)).toMatchObject({
        state: 'done',
        running: false,
        bytes: Buffer.byteLength(body),
        result: { added: 2, updated: 0, removed: 0, unchanged: 0, warnings: [] },
      });
      const sequenceNumbers = socket.getProgressUpdates(job.id).map(({ seq }) => seq);
      expect(sequenceNumbers).toEqual([...new Set(sequenceNumbers)].sort((left, right) => left - right));
      expect(socket.messages[0].result.job.id).toBe(job.id);
    }
    expect([...new Set(requestSocket.getProgressUpdates(job.id).map(({ state }) => state))]).toEqual([
      'queued',
      'fetching',
      'parsing',
      'done',
    ]);

    const listOccurrenceTuples = async (from, to) =>
      (await secondGateway.listOccurrences({ from, to, calendar: calendar.id })).map(
        ({ start, end, summary }) => [start, end, summary],
      );
    expect(await listOccurrenceTuples('2026-03-01', '2026-04-10')).toEqual([
      ['2026-03-16T08:00:00Z', '2026-03-16T09:00:00Z', 'Stand-up'],
      ['2026-03-30T07:00:00Z', '2026-03-30T08:00:00Z', 'Stand-up'],
      ['2026-04-02', '2026-04-03', 'Påske'],
      ['2026-04-06T12:00:00Z', '2026-04-06T13:00:00Z', 'Stand-up, late'],
    ]);
    expect(await listOccurrenceTuples('2080-01-01', '2080-01-08')).toEqual([
      ['2080-01-01T08:00:00Z', '2080-01-01T09:00:00Z', 'Stand-up'],
    ]);
  });
});

it('syncs a fetched or uploaded feed that exceeds the bus message size', async () => {
  const body = createLargeFeed({ seriesCount: 4000 });
  const syncResults = await Promise.all([
    firstGateway.addAndSyncCalendar({ url: feedServer.serveFeed({ body, gzip: true }).url }),
    firstGateway.addAndSyncCalendar(body),
  ]);
  const occurrenceKeyLists = [];
  for (const { job, calendar } of syncResults) {
    expect(job).toMatchObject({ state: 'done', result: { added: 4000 } });
    const marchOccurrences = await secondGateway.listOccurrences({
      from: '2026-03-01',
      to: '2026-04-01',
      calendar: calendar.id,
      limit: 100,
    });
    occurrenceKeyLists.push(marchOccurrences.map(({ uid, start }) => `${start} ${uid}`).sort());
  }
  expect(occurrenceKeyLists[0].length).toBeGreaterThan(100);
  expect(occurrenceKeyLists[0]).toEqual(occurrenceKeyLists[1]);
});

it('notifies the other gateway of a job that remains queued', async () => {
  const latch = createLatch();
  const { url, requests } = feedServer.serveFeed({ body: createGoogleFeed(EVENTS), latch });
  const { calendar } = (await firstGateway.post('/v1/calendars', { url })).body;
  const socket = await secondGateway.openSocket();
  await socket.call('subscribeToAll');
  await waitUntil(() => requests.length === 1);
  const { job } = (await firstGateway.post(`/v1/calendars/${calendar.id}/refresh`, {})).body;
  await waitUntil(() => socket.getProgressUpdates(job.id).some(({ state }) => state === 'queued'));
  latch.release();
  expect((await socket.waitForJobEnd(job.id)).state).toBe('done');
});

it('adds a feed once for concurrent requests to both gateways', async () => {
  const { url } = feedServer.serveFeed(createGoogleFeed(EVENTS));
  const responses = await Promise.all(
    [firstGateway, secondGateway, firstGateway, secondGateway, firstGateway].map((api) =>
      api.post('/v1/calendars', { url }),
    ),
  );
  const [createdResponse, ...conflictResponses] = responses.sort((left, right) => left.status - right.status);
  expect(createdResponse.status).toBe(201);
  for (const response of conflictResponses)
    expect(response).toMatchObject({
      status: 409,
      body: { code: 'calendar_exists', calendarId: createdResponse.body.calendar.id },
    });
});

it('sends the terminal state to a socket that subscribes after the job ended', async () => {
  const { job } = await firstGateway.addAndSyncCalendar({ url: feedServer.serveFeed(404).url });
  const socket = await secondGateway.openSocket();
  await socket.call('subscribeToJob', { jobId: job.id });
  expect(await socket.waitForJobEnd(job.id)).toMatchObject({
    state: 'failed',
    running: false,
    attempt: 1,
    error: { code: 'http_status' },
  });
  expect(socket.getProgressUpdates(job.id)).toHaveLength(1);
});

it('sends the terminal state of a job while the relay is down', async () => {
  await cluster.relays[0].kill();
  const socket = await secondGateway.openSocket();
  const { job } = await socket.call('addCalendar', {
    url: feedServer.serveFeed(createGoogleFeed(EVENTS)).url,
  });
  expect((await socket.waitForJobEnd(job.id)).state).toBe('done');
  await cluster.relays[0].restart();
});

it('completes an accepted job after NATS loses its data', async () => {
  await Promise.all(cluster.fetchers.map((fetcher) => fetcher.kill('SIGTERM')));
  const { body } = await firstGateway.post('/v1/calendars', {
    url: feedServer.serveFeed(createLargeFeed({ seriesCount: 1000 })).url,
  });
  await cluster.nats.restartWithoutData();
  await cluster.fetchers[0].restart();
  expect(await secondGateway.waitForJobEnd(body.job.id)).toMatchObject({
    state: 'done',
    attempt: 1,
    result: { added: 1000 },
  });
});
