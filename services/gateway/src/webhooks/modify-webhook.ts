import { publishEvent, topics } from '@calbus/bus';
import type { Database } from '@calbus/store';
import { lockWebhook, type WebhookRow } from '@calbus/webhooks';
import type { Context } from '../context.ts';

/** Runs `callback` in a transaction that has locked the webhook, and then wakes a notifier. */
export async function modifyWebhook<Result>(
  { db, bus }: Context,
  userId: string,
  webhookId: string,
  callback: (trx: Database, webhook: WebhookRow) => Promise<Result>,
): Promise<Result> {
  const result = await db
    .transaction()
    .execute(async (trx) => callback(trx, await lockWebhook(trx, userId, webhookId)));
  publishEvent(bus, topics.webhookDue, { webhookId });
  return result;
}
