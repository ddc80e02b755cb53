// Subscribes to a published feed through deploy/nginx.conf. Requires nginx, openssl and vdirsyncer on PATH.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expand } from '@calbus/ical';
import {
  createCertificate,
  createGoogleFeed,
  createTempDir,
  findFreePorts,
  startCluster,
  waitUntil,
} from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { startNginx } from './nginx.ts';
import { runProgram } from './processes.ts';

const { path: directory } = createTempDir();
const [httpsPort, httpPort] = await findFreePorts(2);
const origin = `https://localhost:${httpsPort}`;
const cluster = await startCluster({
  env: { CALBUS_PUBLIC_URL: origin, CALBUS_TRUSTED_PROXIES: '127.0.0.1/32' },
});
const root = createCertificate(directory, 'root');
const certificate = createCertificate(directory, 'calbus', { issuer: root });
const nginx = startNginx({ directory, gatewayUrl: cluster.url, httpsPort, httpPort, certificate });
afterAll(() => Promise.all([nginx.stop(), cluster.stop()]));
await waitUntil(() => fetch(`http://127.0.0.1:${httpPort}`, { redirect: 'manual' }));

const { api } = cluster;
const year = new Date().getUTCFullYear();
const YEAR_WINDOW = { from: `${year}-01-01`, to: `${year}-12-31` };
const itemDirectory = join(directory, 'items');
const configPath = join(directory, 'vdirsyncer.conf');

const weekly = {
  uid: 'weekly',
  start: `${year}-03-16T09:00`,
  rrule: 'FREQ=WEEKLY;COUNT=4',
  summary: 'Møde; 会議, 🎉',
};
const review = {
  uid: 'review',
  start: `${year}-06-02T14:00`,
  description: `${'Żółć '.repeat(40)}\nEND:VEVENT`,
};
const leave = { uid: 'leave', start: `${year}-07-06`, end: `${year}-07-11` };

function writeConfig(url: string): void {
  mkdirSync(itemDirectory);
  writeFileSync(
    configPath,
    `[general]
status_path = "${join(directory, 'status')}"
[pair subscription]
a = "feed"
b = "items"
collections = null
[storage feed]
type = "http"
url = "${url}"
verify = "${root.certPath}"
[storage items]
type = "filesystem"
path = "${itemDirectory}"
fileext = ".ics"
`,
  );
}

const runVdirsyncer = (command: string) => runProgram('vdirsyncer', ['--config', configPath, command]);
const formatOccurrences = (occurrences) =>
  occurrences
    .map(({ start, end, summary, description }) => JSON.stringify([start, end, summary, description || null]))
    .sort();

/** vdirsyncer parses the feed, and writes each event with its time zones to a separate file. */
async function readSubscribedOccurrences(): Promise<string[]> {
  const expansions = await Promise.all(
    readdirSync(itemDirectory).map((name) => expand(readFileSync(join(itemDirectory, name)), YEAR_WINDOW)),
  );
  expect(expansions.flatMap(({ warnings }) => warnings)).toEqual([]);
  return formatOccurrences(expansions.flatMap(({ occurrences }) => occurrences));
}

async function expectSubscriberInSync(occurrenceCount: number): Promise<string[]> {
  await runVdirsyncer('sync');
  const occurrences = await readSubscribedOccurrences();
  expect(occurrences).toEqual(formatOccurrences(await api.listOccurrences(YEAR_WINDOW)));
  expect(occurrences).toHaveLength(occurrenceCount);
  return occurrences;
}

test('vdirsyncer follows a published feed, and keeps its events while the feed is unavailable', async () => {
  const { calendar: work } = await api.addAndSyncCalendar(createGoogleFeed([weekly, review]));
  const { calendar: home } = await api.addAndSyncCalendar(createGoogleFeed([leave]));
  const settings = { calendars: [work.id, home.id], details: true, pastDays: 366 };
  const { feed, url } = (await api.post('/v1/published-feeds', settings)).body;
  expect(new URL(url).origin).toBe(origin);
  writeConfig(url);
  await runVdirsyncer('discover');
  await expectSubscriberInSync(6);

  const editedFeed = createGoogleFeed([
    { ...weekly, exdates: [`${year}-03-23T09:00`] },
    { ...review, start: `${year}-06-03T10:00` },
  ]);
  await api.waitForJobEnd((await api.put(`/v1/calendars/${work.id}/feed`, editedFeed)).body.job.id);
  const occurrences = await expectSubscriberInSync(5);

  await api.delete(`/v1/calendars/${home.id}`);
  await expect(runVdirsyncer('sync')).rejects.toThrow('409');
  expect(await readSubscribedOccurrences()).toEqual(occurrences);
  await api.patch(`/v1/published-feeds/${feed.id}`, { calendars: [work.id] });
  await expectSubscriberInSync(4);

  await api.delete(`/v1/published-feeds/${feed.id}`);
  await expect(runVdirsyncer('sync')).rejects.toThrow(/not found/i);
});
