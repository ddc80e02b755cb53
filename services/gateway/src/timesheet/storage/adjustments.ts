import { hash } from 'node:crypto';
import { type AdjustedOccurrence, getOccurrenceKey, type OccurrenceRef } from '@calbus/protocol';
import type { Database } from '@calbus/store';

const computeOccurrenceDigest = (occurrence: OccurrenceRef): string =>
  hash('sha256', getOccurrenceKey(occurrence), 'base64url');

function computeKeyDigest(occurrence: OccurrenceRef): string {
  const { calendarId, id } = occurrence;
  return id
    ? hash('sha256', JSON.stringify([calendarId, id]), 'base64url')
    : computeOccurrenceDigest(occurrence);
}

function selectAdjustments(db: Database, userId: string) {
  return db
    .selectFrom('timesheet_adjustments')
    .select(['position', 'key_digest', 'adjusted'])
    .where('user_id', '=', userId)
    .orderBy('position', 'desc');
}

/**
 * Returns all of the user's adjustments, newest first, because an occurrence can be moved into a period from any
 * date.
 */
export async function readAdjustments(db: Database, userId: string): Promise<AdjustedOccurrence[]> {
  return (await selectAdjustments(db, userId).execute()).map(({ adjusted }) => adjusted);
}

/** Returns up to `limit` adjustments before `position`, newest first. */
export function listAdjustmentsBefore(
  db: Database,
  userId: string,
  position: number | undefined,
  limit: number,
) {
  return selectAdjustments(db, userId)
    .where('position', '<', position ?? Number.MAX_SAFE_INTEGER)
    .limit(limit)
    .execute();
}

interface AdjustmentRow {
  key_digest: string;
  occurrence_digest: string | null;
  adjusted: AdjustedOccurrence;
}

const listDigests = (occurrence: OccurrenceRef): string[] => [
  computeKeyDigest(occurrence),
  computeOccurrenceDigest(occurrence),
];

/** The adjustments of some occurrences. They are read in one statement, edited in memory, and saved in two. */
export class AdjustmentBatch {
  readonly #db: Database;
  readonly #userId: string;
  /** Each row is under both of its digests, oldest first. */
  readonly #rowsByDigest = new Map<string | null, Set<AdjustmentRow>>();
  readonly #deletedKeyDigests: string[] = [];
  readonly #newRows = new Set<AdjustmentRow>();

  private constructor(db: Database, userId: string) {
    this.#db = db;
    this.#userId = userId;
  }

  static async load(db: Database, userId: string, occurrences: OccurrenceRef[]): Promise<AdjustmentBatch> {
    const digests = occurrences.flatMap(listDigests);
    const rows = await selectAdjustments(db, userId)
      .select('occurrence_digest')
      .where((eb) => eb('key_digest', 'in', digests).or('occurrence_digest', 'in', digests))
      .execute();
    const batch = new AdjustmentBatch(db, userId);
    for (const row of rows.reverse()) batch.#indexRow(row);
    return batch;
  }

  /** Returns the rows that adjust `occurrence`, or its copy in another calendar. */
  findRows(occurrence: OccurrenceRef): AdjustmentRow[] {
    const rows = listDigests(occurrence).flatMap((digest) =>
      [...(this.#rowsByDigest.get(digest) ?? [])].reverse(),
    );
    // Within one calendar, two IDs are two occurrences, even if one has moved to the other's former start.
    return [...new Set(rows)].filter(
      ({ adjusted: { occurrence: stored } }) =>
        !stored.id ||
        !occurrence.id ||
        stored.id === occurrence.id ||
        stored.calendarId !== occurrence.calendarId,
    );
  }

  /** Replaces the occurrence's adjustments with `adjusted`, or only deletes them if its `adjustment` is empty. */
  replaceAdjustment(adjusted: AdjustedOccurrence): void {
    const { occurrence, adjustment } = adjusted;
    for (const row of this.findRows(occurrence)) {
      for (const digest of [row.key_digest, row.occurrence_digest])
        this.#rowsByDigest.get(digest)?.delete(row);
      if (!this.#newRows.delete(row)) this.#deletedKeyDigests.push(row.key_digest);
    }
    if (Object.keys(adjustment).length === 0) return;
    const row = {
      key_digest: computeKeyDigest(occurrence),
      occurrence_digest: occurrence.id ? computeOccurrenceDigest(occurrence) : null,
      adjusted,
    };
    this.#indexRow(row);
    this.#newRows.add(row);
  }

  /** The batch must have been loaded in the transaction of `runTimesheetWrite`. */
  async saveChanges(): Promise<void> {
    if (this.#deletedKeyDigests.length > 0)
      await this.#db
        .deleteFrom('timesheet_adjustments')
        .where('user_id', '=', this.#userId)
        .where('key_digest', 'in', this.#deletedKeyDigests)
        .execute();
    const rows = [...this.#newRows].map((row) => ({
      ...row,
      user_id: this.#userId,
      adjusted: JSON.stringify(row.adjusted),
    }));
    if (rows.length > 0) await this.#db.insertInto('timesheet_adjustments').values(rows).execute();
  }

  #indexRow(row: AdjustmentRow): void {
    for (const digest of [row.key_digest, row.occurrence_digest])
      this.#rowsByDigest.getOrInsertComputed(digest, () => new Set()).add(row);
  }
}
