import { ApiError } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import { scheduleQueueHeads } from './delivery-queues.ts';
import { loadDeliveryRow } from './read-deliveries.ts';
import type { DeliveryRow, WebhookRow } from './tables.ts';

const NOW_SQL = sql<Date>`now()`;

/** A delivery that a user requests does not wait for the endpoint's backoff. */
async function endWebhookBackoff(trx: Database, { id, paused }: WebhookRow): Promise<void> {
  if (paused) throw new ApiError(409, 'webhook_paused', 'The webhook is paused. Resume it first.');
  await trx.updateTable('webhooks').set({ backoff_until: NOW_SQL }).where('id', '=', id).execute();
}

export async function enqueueTestDelivery(
  trx: Database,
  lockedWebhook: WebhookRow,
  traceparent: string | undefined,
): Promise<DeliveryRow> {
  await endWebhookBackoff(trx, lockedWebhook);
  const { id: webhook_id, user_id } = lockedWebhook;
  return trx
    .insertInto('webhook_deliveries')
    .values({ user_id, webhook_id, type: 'webhook.test', traceparent, due_at: NOW_SQL })
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** A leased delivery is already being sent, and is returned unchanged. */
export async function requeueDelivery(
  trx: Database,
  lockedWebhook: WebhookRow,
  deliveryId: string,
): Promise<DeliveryRow> {
  await endWebhookBackoff(trx, lockedWebhook);
  const loadRow = () => loadDeliveryRow(trx, lockedWebhook.user_id, lockedWebhook.id, deliveryId);
  const row = await loadRow();
  if (row.lease) return row;
  await trx
    .updateTable('webhook_deliveries')
    .set({
      state: 'pending',
      state_since: NOW_SQL,
      failures: 0,
      due_at: row.due_at || !row.calendar_id ? NOW_SQL : null,
    })
    .where('id', '=', row.id)
    .execute();
  await scheduleQueueHeads(trx, [row]);
  return loadRow();
}
