import { randomUUID } from 'node:crypto';
import {
  foldCase,
  isId,
  MAX_CLIENT_ALIASES,
  type TimesheetClient,
  type TimesheetSettings,
} from '@calbus/protocol';

/** Maps a case-folded previous name to the client's current name. */
export type ClientRenames = ReadonlyMap<string, string>;

/** Returns `value` itself if its client is not renamed. */
export function applyRenames<Value extends { client?: string | null | undefined }>(
  value: Value,
  renames: ClientRenames,
): Value {
  const client = value.client && renames.get(foldCase(value.client));
  return client ? { ...value, client } : value;
}

/** Returns a lookup of the stored client that a requested one replaces: by `id`, or else by name. */
function createClientMatcher(storedClients: TimesheetClient[], requestedClients: TimesheetClient[]) {
  const requestedIds = new Set(requestedClients.flatMap(({ id }) => id ?? []));
  const clientsById = new Map(storedClients.map((client) => [client.id, client]));
  const unmatchedClientsByName = new Map(
    storedClients
      .filter(({ id = '' }) => !requestedIds.has(id))
      .map((client) => [foldCase(client.name), client]),
  );
  return ({ id = '', name }: TimesheetClient): TimesheetClient | undefined =>
    clientsById.get(id) ?? unmatchedClientsByName.get(foldCase(name));
}

/** Returns `requested` with client IDs, aliases and renamed rules, and the renames to apply to the other tables. */
export function resolveClientRenames(
  stored: TimesheetSettings,
  requested: TimesheetSettings,
): { settings: TimesheetSettings; renames: ClientRenames } {
  const findStoredClient = createClientMatcher(stored.clients, requested.clients);
  const clientNames = new Set(requested.clients.map(({ name }) => foldCase(name)));
  const usedNames = new Set(clientNames);
  const renames = new Map<string, string>();

  const clients = requested.clients.map((client): TimesheetClient => {
    const storedClient = findStoredClient(client);
    const { id: requestedId = '', name, aliases: requestedAliases, ...fields } = client;
    const storedAliases = storedClient?.aliases ?? [];
    const previousNames = storedClient && storedClient.name !== name ? [storedClient.name] : [];
    // Rows that name the client by an alias stay with it when another client takes that name.
    const reassignedAliases = storedAliases.filter((alias) => clientNames.has(foldCase(alias)));
    for (const previousName of [...previousNames, ...reassignedAliases])
      renames.set(foldCase(previousName), name);
    const aliases = [...(requestedAliases ?? storedAliases), ...previousNames]
      .filter((alias) => !usedNames.has(foldCase(alias)) && usedNames.add(foldCase(alias)))
      .slice(-MAX_CLIENT_ALIASES);
    // An unknown UUID is kept, so that restoring a removed client restores its review decisions.
    const id = storedClient?.id ?? (isId(requestedId) ? requestedId : randomUUID());
    return { id, name, ...(aliases.length > 0 && { aliases }), ...fields };
  });

  // If a previous name is now another client's, a new or edited rule refers to that other client.
  const storedRules = new Set(stored.rules.map((rule) => JSON.stringify(rule)));
  const rules = requested.rules.map((rule) =>
    clientNames.has(foldCase(rule.client ?? '')) && !storedRules.has(JSON.stringify(rule))
      ? rule
      : applyRenames(rule, renames),
  );
  return { settings: { ...requested, rules, clients }, renames };
}
