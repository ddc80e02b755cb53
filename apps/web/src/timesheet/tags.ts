import type { Timesheet, TimesheetClient, TimesheetEntry } from '@calbus/protocol';
import { findClient } from '../billing/clients.ts';

/** A tag is stripped from `title` when it assigns the entry. */
const isAssignedByTag = ({ occurrence, title }: TimesheetEntry): boolean =>
  /^\s*\[/.test(occurrence?.summary ?? '') && title !== occurrence?.summary;

/** The tag of a listed client takes precedence over rules. While `clients` is empty, every tag does. */
export const hasOverridingTag = (entry: TimesheetEntry, clients: TimesheetClient[]): boolean =>
  isAssignedByTag(entry) && (clients.length === 0 || findClient(clients, entry.client ?? '') !== undefined);

/** Returns the clients that a title tag assigns, ignoring locked and reassigned entries. */
export function getTagClientNames({ entries }: Timesheet): string[] {
  const taggedEntries = entries.filter(
    (entry) =>
      isAssignedByTag(entry) &&
      entry.adjustment?.client === undefined &&
      !entry.correction &&
      !entry.flags.includes('locked'),
  );
  return [...new Set(taggedEntries.flatMap(({ client }) => client ?? []))];
}
