import { createNotFoundError, type OperationInput } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { isReviewId } from '@calbus/timesheet';
import { saveDecisions } from './storage/decisions.ts';
import { runTimesheetWrite } from './storage/revisions.ts';

/** Stores nothing if any of `ids` is not a review ID of `userId`. */
export async function decideReviewItems(
  db: Database,
  userId: string,
  { ids, decision }: OperationInput<'decideReviewItems'>,
): Promise<null> {
  if (!ids.every((id) => isReviewId(userId, id))) throw createNotFoundError('review_item');
  await runTimesheetWrite(db, userId, (trx) => saveDecisions(trx, userId, ids, decision));
  return null;
}
