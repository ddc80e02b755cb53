import type { Adjustment, OccurrenceRef, TimesheetEntry } from '@calbus/protocol';

// In this library, a numeric `start` or `end` is in epoch seconds. Instants and durations are
// integers, so sums are exact.

export interface Assignment {
  title: string;
  client: string | null;
  project: string | null;
  billable: boolean;
}

/** Overlapping time goes to the higher tier, so that only a decision lets unbilled time displace billed time. */
export const OverlapTier = {
  unassigned: 0,
  nonBillable: 1,
  unlistedTag: 2,
  billable: 3,
  deduction: 4,
  locked: 5,
} as const;
export type OverlapTier = (typeof OverlapTier)[keyof typeof OverlapTier];

export const isBillable = <Item extends Pick<Assignment, 'client' | 'billable'>>(
  item: Item,
): item is Item & { client: string } => item.billable && item.client !== null;

/** An occurrence that is not excluded, or a manual entry. */
export interface WorkItem extends Assignment {
  /** Unique within a calculation. */
  key: string;
  /** Like `key`, but stable across calendar edits where the source provides an identity. */
  identity: string;
  tier: OverlapTier;
  start: number;
  end: number;
  /** The duration per day of an all-day event or a manual entry. Null for a timed occurrence. */
  secondsPerDay: number | null;
  flags: TimesheetEntry['flags'];
  occurrence: OccurrenceRef | null;
  adjustment: Adjustment | null;
  manualEntryId: string | null;
}

export type Span = [start: number, end: number];

/** The part of a work item within one local day. Each segment becomes one entry. */
export interface DaySegment {
  id: string;
  workItem: WorkItem;
  date: string;
  start: number;
  end: number;
  durationSeconds: number;
  /** `durationSeconds` minus the overlapping time allocated to other entries. */
  allocatedSeconds: number;
  /** The spans that sum to `allocatedSeconds`. Empty unless the work item is timed. */
  allocatedSpans: Span[];
  billedSeconds: number;
  /** A locked period has billed some of the segment's time. */
  isAlreadyBilled: boolean;
}

export const toWholeSeconds = (minutes: number): number => Math.round(minutes * 60);

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Sorts by ascending priority within a tier. The later `start` has priority, and on a tie the shorter item. */
export function compareByOverlapPriority(a: WorkItem, b: WorkItem): number {
  return a.start - b.start || b.end - a.end || compareText(a.key, b.key);
}
