import { createNotFoundError } from '@calbus/protocol';
import { type Database, requireValidId } from '@calbus/store';
import { sql } from 'kysely';
import type { WebhookRow } from './tables.ts';

/** Locks the row by making the webhook due, so that a notifier re-examines it after the commit. */
export function lockWebhook(trx: Database, userId: string, webhookId: string): Promise<WebhookRow> {
  return trx
    .updateTable('webhooks')
    .set({ due_at: sql`now()` })
    .where('id', '=', requireValidId('webhook', webhookId))
    .where('user_id', '=', userId)
    .returningAll()
    .executeTakeFirstOrThrow(() => createNotFoundError('webhook'));
}
