import { type Database, deleteInBatches } from '@calbus/store';
import { sql } from 'kysely';

export function pruneEndedJobs(db: Database, retentionDays: number, signal: AbortSignal): Promise<void> {
  return deleteInBatches(db, 'jobs', sql`ended_at < now() - ${retentionDays} * interval '1 day'`, signal);
}
