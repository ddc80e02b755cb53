import { Timesheet } from '@calbus/protocol';
import {
  type ApiResponse,
  createOutlookFeed,
  type FeedEvent,
  startCluster,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, expect } from 'vitest';

export const [cluster, feedServer] = await Promise.all([startCluster(), startFeedServer()]);
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

export const OCTOBER = { from: '2025-10-01', to: '2025-11-01' };
export const NOVEMBER = { from: '2025-11-01', to: '2025-12-01' };
export const DECEMBER = { from: '2025-12-01', to: '2026-01-01' };
export const AUTUMN = { from: OCTOBER.from, to: DECEMBER.to };

export const createClientSettings = (name: string) => ({
  name,
  currency: 'EUR',
  rates: [{ hourly: '100.00' }],
});

/** `start` is a UTC time in 2025, such as `10-06T09:00`. The event is tagged for Acme unless `fields` has a `summary`. */
export function createEvent(
  uid: string,
  start: string,
  hours: number,
  fields: Partial<FeedEvent> = {},
): FeedEvent {
  const startTime = `2025-${start}:00Z`;
  const end = new Date(Date.parse(startTime) + hours * 3_600_000).toISOString().replace('.000', '');
  return { uid, start: startTime, end, summary: `[Acme] ${uid}`, ...fields };
}

export function getSuccessBody({ status, body, bytes }: ApiResponse) {
  expect(status, String(bytes)).toBeLessThan(300);
  return body;
}

const toFeedText = (feed: FeedEvent[] | string): string =>
  Array.isArray(feed) ? createOutlookFeed(feed) : feed;

/**
 * Sends the requests in order, and blocks their writes until all of them have read their inputs and
 * `whileBlocked` has resolved. A user may have as few as two query threads, which limits the request count.
 */
export async function runWithBlockedWrites(
  requestFunctions: (() => Promise<ApiResponse>)[],
  whileBlocked?: () => Promise<unknown>,
): Promise<ApiResponse[]> {
  const { db } = cluster.database;
  const responses: Promise<ApiResponse>[] = [];
  async function countBlockedSessions(): Promise<number> {
    const query = sql`select from pg_stat_activity where datname = current_database() and wait_event in ('transactionid', 'tuple')`;
    return (await query.execute(db)).rows.length;
  }
  await db.transaction().execute(async (trx) => {
    await sql`set local idle_in_transaction_session_timeout = 0`.execute(trx);
    await sql`select from timesheet_revisions for update`.execute(trx);
    for (const sendRequest of requestFunctions) {
      responses.push(sendRequest());
      await waitUntil(async () => (await countBlockedSessions()) === responses.length);
    }
    await whileBlocked?.();
  });
  return Promise.all(responses);
}

/** Creates a user with the default settings and one client, Acme, at 100.00 an hour. */
export async function createBillingUser(settings: object = {}) {
  const api = await cluster.api.createUserClient();
  getSuccessBody(
    await api.put('/v1/timesheet/settings', { clients: [createClientSettings('Acme')], ...settings }),
  );

  const getTimesheet = async (query: Record<string, string> = OCTOBER) =>
    Timesheet.parse(getSuccessBody(await api.get('/v1/timesheet', query)));
  const getSettings = async () => getSuccessBody(await api.get('/v1/timesheet/settings'));
  const adjustOccurrence = async (occurrence: unknown, adjustment: object) =>
    getSuccessBody(await api.put('/v1/timesheet/adjustments', { occurrence, adjustment }));

  return {
    api,
    getTimesheet,
    getSettings,
    adjustOccurrence,

    async addFeed(feed: FeedEvent[] | string) {
      const servedFeed = feedServer.serveFeed(toFeedText(feed));
      const { calendar } = await api.addAndSyncCalendar({ url: servedFeed.url, refreshSeconds: null });
      async function updateFeed(response: FeedEvent[] | string | number) {
        servedFeed.setResponses(typeof response === 'number' ? response : toFeedText(response));
        const { state } = await api.syncCalendar(calendar.id, { force: true });
        expect(state).toBe(typeof response === 'number' ? 'failed' : 'done');
      }
      return { calendarId: calendar.id, updateFeed };
    },

    async addUpload(feed: FeedEvent[] | string) {
      const { calendar } = await api.addAndSyncCalendar(toFeedText(feed));
      async function replaceUpload(nextFeed: FeedEvent[] | string) {
        const { job } = getSuccessBody(
          await api.put(`/v1/calendars/${calendar.id}/feed`, toFeedText(nextFeed)),
        );
        expect((await api.waitForJobEnd(job.id)).state).toBe('done');
      }
      return { calendarId: calendar.id, replaceUpload };
    },

    /** Returns Acme's amount, and the codes of the open review items. */
    async getSummary(period = OCTOBER) {
      const { totals, review } = await getTimesheet(period);
      const amount = totals.find(({ client }) => client === 'Acme')?.amount ?? '0.00';
      return { amount, review: review.map(({ code }) => code) };
    },

    async getAmountsByClient(period = OCTOBER) {
      return Object.fromEntries(
        (await getTimesheet(period)).totals.map(({ client, amount }) => [client, amount]),
      );
    },

    async adjustEntryOn(date: string, adjustment: object) {
      const entry = (await getTimesheet(AUTUMN)).entries.find((candidate) => candidate.date === date);
      return adjustOccurrence(entry?.occurrence, adjustment);
    },

    async decideOpenItems(decision: string, period = OCTOBER) {
      const ids = (await getTimesheet(period)).review.map(({ id }) => id);
      getSuccessBody(await api.put('/v1/timesheet/review', { ids, decision }));
    },

    /** Applies `editSettings` to the current settings in place, and saves them. */
    async updateSettings(editSettings: (settings) => unknown) {
      const currentSettings = await getSettings();
      editSettings(currentSettings);
      return getSuccessBody(await api.put('/v1/timesheet/settings', currentSettings));
    },

    lockPeriod: (fields: object = OCTOBER) => api.post('/v1/timesheet/locks', { client: 'Acme', ...fields }),
  };
}
