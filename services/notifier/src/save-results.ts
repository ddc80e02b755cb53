import { isolateFailures, type Runtime } from '@calbus/runtime';
import type { Database } from '@calbus/store';
import {
  type DeliveryResult,
  isConflictError,
  recordDeliveryResults,
  runDeliveryTransaction,
} from '@calbus/webhooks';

/**
 * Saves `results` so that one webhook's failure affects no other. Results that met a conflict are returned for a
 * retry. Others that fail are discarded, and their deliveries are sent again when their leases expire.
 */
export async function saveResultsByWebhook(
  db: Database,
  runtime: Runtime,
  results: DeliveryResult[],
): Promise<DeliveryResult[]> {
  const conflictingResults: DeliveryResult[] = [];
  await isolateFailures(
    [...Map.groupBy(results, ({ delivery }) => delivery.webhook_id)],
    (groups) =>
      runDeliveryTransaction(db, (trx) =>
        recordDeliveryResults(
          trx,
          groups.flatMap(([, webhookResults]) => webhookResults),
        ),
      ),
    ([webhookId, webhookResults], error) => {
      if (isConflictError(error)) conflictingResults.push(...webhookResults);
      else runtime.logError('save delivery results', error, { webhookId });
    },
  );
  return conflictingResults;
}
