import { getOwnedRow } from '@calbus/store';
import {
  enqueueTestDelivery,
  listDeliveryRows,
  loadDeliveryRow,
  requeueDelivery,
  toDelivery,
} from '@calbus/webhooks';
import type { Commands } from '../commands/command.ts';
import { createPage, parsePositionCursor } from '../commands/paging.ts';
import { modifyWebhook } from './modify-webhook.ts';

export const deliveryCommands = {
  testWebhook: (context, { userId, traceparent }, { webhookId }) =>
    modifyWebhook(context, userId, webhookId, async (trx, webhook) => ({
      delivery: toDelivery(await enqueueTestDelivery(trx, webhook, traceparent)),
    })),

  redeliver: (context, { userId }, { webhookId, deliveryId }) =>
    modifyWebhook(context, userId, webhookId, async (trx, webhook) => ({
      delivery: toDelivery(await requeueDelivery(trx, webhook, deliveryId)),
    })),

  getDelivery: async ({ db }, { userId }, { webhookId, deliveryId }) => ({
    delivery: toDelivery(await loadDeliveryRow(db, userId, webhookId, deliveryId)),
  }),

  async listDeliveries({ db }, { userId }, input) {
    const { webhookId, calendar: calendarId, state, limit, cursor } = input;
    await getOwnedRow(db, 'webhooks', 'webhook', userId, webhookId);
    const beforePosition = cursor ? parsePositionCursor(cursor) : undefined;
    const rows = await listDeliveryRows(db, webhookId, {
      calendarId,
      state,
      beforePosition,
      limit: limit + 1,
    });
    return createPage(rows, limit, toDelivery);
  },
} satisfies Partial<Commands>;
