import type {
  AdjustedOccurrence,
  LockedLineItem,
  NewCharge,
  NewManualEntry,
  ReviewDecision,
  TimesheetLock,
  TimesheetSettings,
} from '@calbus/protocol';
import type { ColumnType, Generated } from 'kysely';

type Json<Value> = ColumnType<Value, string, string>;

interface SettingsTable {
  user_id: string;
  /** May lack the keys that were added after it was written. */
  settings: Json<Partial<TimesheetSettings>>;
  /** The ETag. Each write replaces it. */
  version_id: string;
}

interface AdjustmentsTable {
  user_id: string;
  position: Generated<number>;
  /** The SHA-256 digest of the calendar ID and occurrence ID, or of the occurrence key if there is no ID. */
  key_digest: string;
  /** The digest of the occurrence key, if `key_digest` is not. It matches a reference that has no ID. */
  occurrence_digest: string | null;
  adjusted: Json<AdjustedOccurrence>;
  updated_at: Generated<Date>;
}

interface EntriesTable {
  id: Generated<string>;
  user_id: string;
  date: string;
  entry: Json<NewManualEntry>;
}

interface ChargesTable {
  id: Generated<string>;
  position: Generated<number>;
  user_id: string;
  date: string;
  charge: Json<NewCharge>;
}

interface LocksTable {
  id: string;
  position: Generated<number>;
  user_id: string;
  /** The case-folded client name. */
  client_key: string;
  days: string;
  lock: Json<TimesheetLock>;
  lines: Json<LockedLineItem[]>;
}

interface DecisionsTable {
  user_id: string;
  review_id: string;
  decision: ReviewDecision;
}

interface RevisionsTable {
  user_id: string;
  /** Incremented by each of the user's writes to the other tables. */
  revision: number;
}

declare module '@calbus/store' {
  interface Tables {
    timesheet_settings: SettingsTable;
    timesheet_adjustments: AdjustmentsTable;
    timesheet_entries: EntriesTable;
    timesheet_charges: ChargesTable;
    timesheet_locks: LocksTable;
    /** The locks that credit notes removed, for comparing prices when their days are billed again. */
    timesheet_credited_locks: Omit<LocksTable, 'client_key'>;
    timesheet_decisions: DecisionsTable;
    timesheet_revisions: RevisionsTable;
  }
}
