import type { Adjustment, NewManualEntry, TimesheetEntry } from '@calbus/protocol';
import { selectProject } from '@calbus/protocol/client-matching';
import { type EntryRow, isLeftOut } from './entry-ids.ts';

/** Returns the fields that assign `row` to `client`. Without `project`, only an unchanged client keeps its own. */
export function createAssigningEdit(row: EntryRow, client: string, project?: string): Adjustment {
  // If undefined, the tag or rule of a left-out occurrence supplies the project.
  const currentProject = isLeftOut(row) ? row.adjustment?.project : row.project;
  return {
    client,
    project: selectProject({ client: row.client, project: currentProject }, client, project),
    // Otherwise a rule with `billable: false` and no client would leave the assigned time unbilled.
    ...(row.client === null && { billable: row.adjustment?.billable ?? true }),
    ...(isLeftOut(row) && { excluded: false }),
  };
}

/** Returns the request that replaces the manual entry `entry` with `edit` applied. */
export function applyManualEdit(
  entry: TimesheetEntry,
  { excluded: _excluded, ...edit }: Adjustment,
): NewManualEntry {
  const { date, title, client, project, billable, minutes, overlapMinutes } = entry;
  return {
    date,
    // `minutes` excludes the time that a lock has already billed.
    minutes: Math.round(minutes + overlapMinutes),
    title: title || null,
    client,
    project,
    // An unassigned entry is never reported as billable.
    billable: billable || client === null,
    ...edit,
  };
}
