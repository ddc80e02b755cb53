import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createClient } from '@calbus/client';
import {
  createGoogleFeed,
  createTempDir,
  createZipArchive,
  runCalbus,
  startCluster,
  waitUntil,
} from '@calbus/testkit';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';

const MAX_FEED_BYTES = 2_000_000;
const cluster = await startCluster({ env: { CALBUS_MAX_FEED_BYTES: MAX_FEED_BYTES } });
afterAll(() => cluster.stop());

const MARCH = { from: '2026-03-01', to: '2026-04-01' };
const createFeed = (name, summary = name, description = undefined) =>
  createGoogleFeed([{ uid: name, start: '2026-03-02T09:00', summary, description }], { name });
const createTakeout = (workTitle = '[Acme] Work') =>
  createZipArchive({
    'Takeout/archive_browser.html': '<html>',
    'Takeout/Calendar/ann@example.com.ics': createFeed('Work', workTitle),
    'Takeout/Calendar/Family.ics': createFeed('Family'),
    'Takeout/Calendar/Træning.ics': createFeed('Gym').replace(/X-WR-CALNAME.*\r\n/, ''),
  });

const listTitles = async (api, { id }) =>
  (await api.listOccurrences({ ...MARCH, calendar: id })).map(({ summary }) => summary);
const listNames = async (api) => (await api.listAllItems('/v1/calendars')).map(({ name }) => name);

async function countRows(api, { db } = cluster.database) {
  const { user } = (await api.get('/v1/me')).body;
  const selectColumn = (table, column) =>
    db.selectFrom(table).select(column).distinct().where('user_id', '=', user.id).execute();
  return {
    calendars: (await selectColumn('calendars', 'id')).length,
    jobs: (await selectColumn('jobs', 'id')).length,
    uploads: (await selectColumn('upload_chunks', 'upload_id')).length,
  };
}

async function uploadAndSync(api, body, options) {
  const response = await api.request('POST', '/v1/calendars', { body, ...options });
  expect(response.status).toBe(201);
  for (const { job } of response.body.items) expect((await api.waitForJobEnd(job.id)).state).toBe('done');
  return response.body;
}

describe('adding calendars', () => {
  test.each(['application/zip', 'application/x-zip-compressed', 'text/calendar'])(
    'adds each calendar of a zip archive that is sent as %s',
    async (contentType) => {
      const api = await cluster.api.createUserClient();
      const { calendar, job, items } = await uploadAndSync(api, createTakeout(), {
        headers: { 'content-type': contentType },
      });
      expect(items[0]).toEqual({ calendar, job });
      expect(items.map((item) => item.calendar.name)).toEqual(['Work', 'Family', 'Træning']);
      expect(await listNames(api)).toEqual(['Work', 'Family', 'Træning']);
      expect(await Promise.all(items.map((item) => listTitles(api, item.calendar)))).toEqual([
        ['[Acme] Work'],
        ['Family'],
        ['Gym'],
      ]);
      expect(await countRows(api)).toEqual({ calendars: 3, jobs: 3, uploads: 3 });
      expect((await api.syncCalendar(items[2].calendar.id)).result.unchanged).toBe(1);
    },
  );

  test('applies the settings to each calendar, and `name` as a prefix if there are several', async () => {
    const api = await cluster.api.createUserClient();
    const client = createClient({ server: cluster.url, token: api.token });
    const settings = { name: 'Old', timeZone: 'Asia/Tokyo' };
    const { items } = await client.uploadCalendar(new Blob([createTakeout()]), settings);
    expect(items.map(({ calendar }) => calendar.timeZone)).toEqual(Array(3).fill('Asia/Tokyo'));
    await client.uploadCalendar(createZipArchive({ 'a.ics': createFeed('Work') }), settings);
    expect(await listNames(api)).toEqual(['Old: Work', 'Old: Family', 'Old: Træning', 'Old']);
  });

  test('reads entries that span several stored chunks', async () => {
    const api = await cluster.api.createUserClient();
    const descriptions = [randomBytes(450_000).toString('base64'), randomBytes(600_000).toString('base64')];
    const [first, second] = descriptions.map((description, index) =>
      createFeed(`n${index}`, 'x', description),
    );
    await uploadAndSync(api, createZipArchive({ 'a.ics': first, 'b.ics': second }));
    const occurrences = await api.listOccurrences(MARCH);
    expect(new Set(occurrences.map(({ description }) => description))).toEqual(new Set(descriptions));
  });

  test('scans a file with the `charset` setting', async () => {
    const api = await cluster.api.createUserClient();
    await uploadAndSync(api, Buffer.from(createFeed('Møde'), 'utf16le'), { query: { charset: 'utf-16le' } });
    expect(await listNames(api)).toEqual(['Møde']);
  });

  const validFeed = createFeed('Work');
  const largeFeed = createFeed('Large', 'x', 'x'.repeat(MAX_FEED_BYTES * 0.6));
  const zipAfterValidFeed = (content) => createZipArchive({ 'a.ics': validFeed, 'b.ics': content }, 'store');
  const corruptArchive = zipAfterValidFeed(createFeed('intact'));
  corruptArchive.write('broken', corruptArchive.indexOf('intact'));

  test.each([
    ['a web page', '<html>', 422, 'not_a_calendar', 'web page'],
    ['an empty file', Buffer.alloc(0), 422, 'not_a_calendar', 'empty'],
    ['a truncated file', validFeed.slice(0, -20), 422, 'truncated', 'END:VCALENDAR'],
    ['a file over the limit', largeFeed + largeFeed, 413, 'too_large', 'CALBUS_MAX_FEED_BYTES'],
    [
      'an archive without calendars',
      createZipArchive({ 'a.txt': '' }),
      422,
      'not_a_calendar',
      'no .ics file',
    ],
    ['a truncated archive', createTakeout().subarray(0, 500), 422, 'invalid_zip', 'cannot be read'],
    ['an archive with a corrupt entry', corruptArchive, 422, 'invalid_zip', '"b.ics"'],
    [
      'an archive with a truncated calendar',
      zipAfterValidFeed(validFeed.slice(0, -20)),
      422,
      'truncated',
      '"b.ics"',
    ],
    [
      'an archive that decompresses past the limit',
      createZipArchive({ 'a.ics': largeFeed, 'b.ics': largeFeed }),
      413,
      'too_large',
      'decompressed total',
    ],
  ])('rejects %s, and stores nothing', async (_name, file, status, code, detail) => {
    const api = await cluster.api.createUserClient();
    expect((await api.post('/v1/calendars', file)).body).toMatchObject({
      status,
      code,
      detail: expect.stringContaining(detail),
    });
    expect(await countRows(api)).toEqual({ calendars: 0, jobs: 0, uploads: 0 });
  });

  test('stores nothing if the queue admits only some of the calendars, or the bus is down', async () => {
    const env = { CALBUS_QUEUE_CAPACITY: 2, CALBUS_ENQUEUE_WAIT_MS: 100 };
    const { api, database, nats, stop } = await startCluster({
      env,
      fetchers: 0,
      parsers: 0,
      relays: 0,
      schedulers: 0,
    });
    onTestFinished(stop);
    expect((await api.post('/v1/calendars', createTakeout())).body.code).toBe('queue_full');
    await nats.stop();
    await waitUntil(async () => (await api.get('/readyz')).status === 503);
    expect((await api.post('/v1/calendars', createTakeout())).body.code).toBe('unavailable');
    expect(await countRows(api, database)).toEqual({ calendars: 0, jobs: 0, uploads: 0 });
  });
});

describe("replacing a calendar's feed", () => {
  const replaceFeed = async (api, { id }, file) => (await api.put(`/v1/calendars/${id}/feed`, file)).body;

  test("uses the archive's calendar that has the feed's name, or its only calendar", async () => {
    const api = await cluster.api.createUserClient();
    const [work, family, gym] = (await uploadAndSync(api, createTakeout())).items.map(
      (item) => item.calendar,
    );
    await api.patch(`/v1/calendars/${work.id}`, { name: 'Family' });
    for (const [calendar, file, expectedTitle] of [
      [work, createTakeout('Newer'), 'Newer'],
      [gym, createTakeout(), 'Gym'],
      [family, createZipArchive({ 'a.ics': createFeed('Other') }), 'Other'],
    ]) {
      expect((await api.waitForJobEnd((await replaceFeed(api, calendar, file)).job.id)).state).toBe('done');
      expect(await listTitles(api, calendar)).toEqual([expectedTitle]);
    }
    expect(await countRows(api)).toMatchObject({ calendars: 3, uploads: 3 });
  });

  test('keeps the events, and stores no file, after an ambiguous archive or an invalid file', async () => {
    const api = await cluster.api.createUserClient();
    const { calendar } = await uploadAndSync(api, createFeed('Team'));
    const duplicateNames = createZipArchive({
      'a.ics': createFeed('Team', 'a'),
      'b.ics': createFeed('Team', 'b'),
    });
    for (const file of [createTakeout(), duplicateNames])
      expect(await replaceFeed(api, calendar, file)).toMatchObject({ status: 422, code: 'ambiguous_zip' });
    for (const file of ['<html>', createFeed('Team').slice(0, -20)])
      expect((await api.waitForJobEnd((await replaceFeed(api, calendar, file)).job.id)).state).toBe('failed');
    expect(await countRows(api)).toMatchObject({ calendars: 1, uploads: 1 });
    expect((await api.syncCalendar(calendar.id)).state).toBe('done');
    expect(await listTitles(api, calendar)).toEqual(['Team']);
  });
});

describe('the command line', () => {
  const { path: directory } = createTempDir();
  function writeFile(name, bytes) {
    writeFileSync(join(directory, name), bytes);
    return join(directory, name);
  }
  const takeoutPath = writeFile('takeout.zip', createTakeout());

  test('adds each calendar of an archive, and none from an invalid file', async () => {
    const api = await cluster.api.createUserClient();
    const runAdd = (...args) =>
      runCalbus(['add', ...args], { CALBUS_SERVER: cluster.url, CALBUS_TOKEN: api.token });
    expect(await runAdd(writeFile('page.ics', '<html>'))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('not a calendar'),
    });
    expect((await runAdd(takeoutPath)).stdout.match(/".*"(?= has the ID)/g)).toEqual([
      '"Work"',
      '"Family"',
      '"Træning"',
    ]);
    expect((await runAdd(takeoutPath, '--replace', 'Family')).stdout).toContain('No changes');
    expect(await listNames(api)).toHaveLength(3);
    const { calendar, job, items } = JSON.parse((await runAdd(takeoutPath, '--json')).stdout);
    expect(items).toMatchObject([{ calendar, job }, { job: { state: 'done' } }, { job: { state: 'done' } }]);
  });

  test.each([
    ['expand', '--from', MARCH.from, '--to', MARCH.to],
    ['timesheet', '--month', '2026-03', '--format', 'csv'],
  ])('%s reads the only calendar of an archive, or the one that --entry names', async (command, ...args) => {
    const runCommand = (...fileArgs) => runCalbus([command, ...fileArgs, ...args]);
    const feed = createFeed('Work', '[Acme] Work');
    const { stdout } = await runCommand(writeFile('work.ics', feed));
    expect(stdout).toContain('Acme');
    for (const fileArgs of [
      [writeFile('work.zip', createZipArchive({ 'work.ics': feed }))],
      [takeoutPath, '--entry', 'ann@example.com'],
      [takeoutPath, '--entry', 'Takeout/Calendar/ann@example.com.ics'],
    ])
      expect(await runCommand(...fileArgs)).toMatchObject({ code: 0, stdout });
    expect(await runCommand(takeoutPath)).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/--entry: .*"Takeout\/Calendar\/Family.ics"/),
    });
  });
});
