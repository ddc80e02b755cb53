import type { Database } from '@calbus/store';

/** A manual sync request. */
export interface SyncRequest {
  userId: string;
  calendarId: string;
  /** Aborted once the caller has disconnected or received an error. */
  signal: AbortSignal;
  traceparent: string | undefined;
  force?: boolean;
  acceptEmpty?: boolean;
  /** An upload to parse instead of the calendar's feed. Null discards a pending upload. */
  uploadId?: string | null;
  /**
   * Whether `onAdmit` inserts the calendar, or changes it so that a running sync is out of date. In both cases it runs
   * with the user's feed set lock.
   */
  calendarState?: 'new' | 'changed';
  /** Runs only if the job is admitted, in its transaction. It may throw an `ApiError` before it writes. */
  onAdmit?(trx: Database): Promise<void>;
}
