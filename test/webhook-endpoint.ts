import { text } from 'node:stream/consumers';
import { pruneHistory } from '@calbus/history';
import { WebhookMessage } from '@calbus/protocol';
import { createGoogleFeed, waitUntil } from '@calbus/testkit';
import { sql } from 'kysely';
import { Webhook } from 'standardwebhooks';

export const createFeed = (summary, eventCount = 1) =>
  createGoogleFeed(
    Array.from({ length: eventCount }, (_, index) => ({
      uid: `e${index}`,
      start: '2026-03-02T09:00',
      summary,
    })),
  );

/** Uploads a feed with one event titled `summary`, and waits until its job ends. */
export async function uploadFeedChange(api, calendarId, summary) {
  const { body } = await api.put(`/v1/calendars/${calendarId}/feed`, createFeed(summary));
  return api.waitForJobEnd(body.job.id);
}

/** Backdates the calendar's versions by 2 days, sets a retention of 1 day, and prunes the history. */
export async function pruneVersions(db, calendarId) {
  await sql`
    with backdated as (update versions set created_at = now() - interval '2 days' where calendar_id = ${calendarId})
    insert into history_settings select user_id, 1 from calendars where id = ${calendarId}`.execute(db);
  await pruneHistory(db);
}

/**
 * Adds a webhook and its mock endpoint, which verifies the signature and schema of each message and responds
 * with the status that `getResponseStatus` returns.
 */
export async function addEndpoint(api, feedServer, getResponseStatus = () => 204, settings = {}) {
  const { url } = feedServer.serveFeed(async (request, response) => {
    const { headers } = request;
    const body = await text(request);
    const message = WebhookMessage.parse(new Webhook(endpoint.secret).verify(body, headers));
    const receivedMessage = { ...message, id: headers['webhook-id'], headers, body };
    endpoint.receivedMessages.push(receivedMessage);
    const status = await endpoint.getResponseStatus(receivedMessage, response);
    if (status < 300) endpoint.acceptedMessages.push(receivedMessage);
    response.writeHead(status).end();
  });
  const { webhook, secret } = (await api.post('/v1/webhooks', { url: `${url}?key=hidden`, ...settings }))
    .body;
  const path = `/v1/webhooks/${webhook.id}`;
  const endpoint = {
    id: webhook.id,
    url,
    path,
    secret,
    getResponseStatus,
    receivedMessages: [],
    acceptedMessages: [],
    getWebhook: async () => (await api.get(path)).body.webhook,
    listDeliveries: (query) => api.listAllItems(`${path}/deliveries`, query),
    /** Waits until at least `deliveryCount` deliveries are in `state`, then returns all deliveries. */
    async waitForDeliveries(deliveryCount, state = 'delivered') {
      await waitUntil(async () => (await endpoint.listDeliveries({ state })).length >= deliveryCount);
      return endpoint.listDeliveries();
    },
  };
  return endpoint;
}

export const waitForever = () => new Promise(() => {});
