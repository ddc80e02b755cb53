import type { FetchCommand, ParseCommand } from '@calbus/protocol';
import type { Settings } from '@calbus/runtime';
import type { Database } from '@calbus/store';
import type { ChangedJob } from './publish-job-update.ts';
import type { JobRow } from './tables.ts';

/** A job's row as it was before the job was cancelled or restarted. */
export type AbortedDispatch = Pick<JobRow, 'id' | 'epoch' | 'queue' | 'stream_seq'>;

export interface DispatchedCommand {
  job: JobRow;
  command: FetchCommand | ParseCommand;
}

/**
 * A transaction that changes jobs, with what to publish after its commit. Every writer locks rows in the same order:
 * calendars by ID, then their jobs, then users by ID.
 */
export interface QueueTransaction {
  trx: Database;
  settings: Settings;
  /** False while the bus is down. Jobs then wait in Postgres. */
  canDispatch: boolean;
  changedJobs: ChangedJob[];
  abortedDispatches: AbortedDispatch[];
  /** Each getter is valid after the commit. */
  commandGetters: (() => DispatchedCommand[])[];
}
