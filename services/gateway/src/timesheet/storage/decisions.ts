import type { ReviewDecision } from '@calbus/protocol';
import type { Database } from '@calbus/store';

export async function readDecisions(db: Database, userId: string): Promise<Map<string, ReviewDecision>> {
  const rows = await db
    .selectFrom('timesheet_decisions')
    .select(['review_id', 'decision'])
    .where('user_id', '=', userId)
    .execute();
  return new Map(rows.map((row) => [row.review_id, row.decision]));
}

/** Upserts `decision` for each of `reviewIds`, or deletes their decisions if it is null. */
export async function saveDecisions(
  trx: Database,
  userId: string,
  reviewIds: string[],
  decision: ReviewDecision | null,
): Promise<void> {
  if (decision === null) {
    await trx
      .deleteFrom('timesheet_decisions')
      .where('user_id', '=', userId)
      .where('review_id', 'in', reviewIds)
      .execute();
    return;
  }
  await trx
    .insertInto('timesheet_decisions')
    .values([...new Set(reviewIds)].map((reviewId) => ({ user_id: userId, review_id: reviewId, decision })))
    .onConflict((conflict) => conflict.columns(['user_id', 'review_id']).doUpdateSet({ decision }))
    .execute();
}
