import type { Client } from '@calbus/client';
import type { TimesheetClient, TimesheetSettings } from '@calbus/protocol';
import { findClient } from '@calbus/protocol/client-matching';
import { quoteArgument } from '../format.ts';
import { printDiagnostic } from '../terminal.ts';

const formatUnlistedClientMessage = (name: string): string =>
  `"${name}" is not a listed client. \`calbus clients\` lists them, and \`calbus clients set ${quoteArgument(name)}\` adds it.`;

export function getClient(settings: TimesheetSettings, nameOrId: string): TimesheetClient {
  const client = findClient(settings.clients, nameOrId);
  if (!client) throw new Error(formatUnlistedClientMessage(nameOrId));
  return client;
}

/**
 * Returns the name of the listed client that `name` identifies, or else `name`. Warns in that case, because time can be
 * assigned to any name, so a misspelled one would go unnoticed.
 */
export async function resolveClientName(client: Client, name: string): Promise<string> {
  const listedClient = findClient((await client.getTimesheetSettings()).clients, name);
  if (!listedClient) printDiagnostic(`warning: ${formatUnlistedClientMessage(name)}`);
  return listedClient?.name ?? name.trim();
}
