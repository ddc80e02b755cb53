// Imports no schema, so that the web app and the CLI do not load zod.

import { foldCase } from './text-matching.ts';
import type { TimesheetClient } from './timesheet-settings.ts';

export const isSameClientName = (left: string, right: string): boolean => foldCase(left) === foldCase(right);

/** Ignores letter case and surrounding whitespace. An ID takes precedence over a name, and a name over an alias. */
export function findClient(clients: TimesheetClient[], nameOrId: string): TimesheetClient | undefined {
  const searchKey = foldCase(nameOrId.trim());
  const matchesKey = (text?: string): boolean => text !== undefined && foldCase(text) === searchKey;
  return (
    clients.find(({ id }) => matchesKey(id)) ??
    clients.find(({ name }) => matchesKey(name)) ??
    clients.find(({ aliases }) => aliases?.some(matchesKey))
  );
}

/**
 * Returns the project of `entry` after it is assigned to `client`, which must not be an alias. A blank `project`
 * removes it. An undefined one keeps it if the client is unchanged, so that its name never reaches another client.
 */
export function selectProject<Project>(
  entry: { client: string | null; project: Project },
  client: string,
  project: string | undefined,
): Project | string | null {
  if (project !== undefined) return project.trim() || null;
  return entry.client !== null && isSameClientName(entry.client, client) ? entry.project : null;
}
