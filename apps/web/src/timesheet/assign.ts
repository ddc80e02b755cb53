import type { Adjustment, OccurrenceRef, TimesheetEntry } from '@calbus/protocol';
import type { Assignment } from '../billing/rules.ts';

export type EventEntry = TimesheetEntry & { occurrence: OccurrenceRef };

/** Sets only the fields of `assignment` that differ from `entry`, so that tags and rules still set the others. */
export function createAssigningAdjustment(entry: EventEntry, assignment: Assignment): Adjustment {
  const [client, project] = [assignment.client.trim() || null, assignment.project.trim() || null];
  return {
    ...entry.adjustment,
    ...((client !== entry.client || project !== entry.project) && { client, project }),
    ...(client !== null &&
      (client !== entry.client || assignment.billable !== entry.billable) && {
        billable: assignment.billable,
      }),
    ...(assignment.excluded && { excluded: true }),
  };
}

/** Returns the adjustment of `entry` without its assignment, which would take precedence over a new rule. */
export function createNonAssigningAdjustment(
  { adjustment }: EventEntry,
  { excluded }: Assignment,
): Adjustment {
  // A rule cannot include a declined or cancelled event, so `excluded: false` is preserved.
  return { title: adjustment?.title, excluded: excluded ? undefined : adjustment?.excluded };
}
