import { foldCase, type Suggestion, type TimesheetSettings } from '@calbus/protocol';
import { NameNormalizer } from '@calbus/timesheet';

/**
 * Returns `settings` with the suggestion's rules appended and its client listed, the suggestion as applied, and
 * the names of the clients that it added.
 * `clientName` replaces the suggested client, and may be a listed client's name or alias.
 */
export function applySuggestion(
  settings: TimesheetSettings,
  { suggestion, taggedClients }: { suggestion: Suggestion; taggedClients: string[] },
  clientName = suggestion.client,
): { settings: TimesheetSettings; suggestion: Suggestion; addedClients: string[] } {
  const client = new NameNormalizer(settings).normalizeClient(clientName) ?? clientName;
  const isNewClient = !settings.clients.some(({ name }) => name === client);
  const rules = suggestion.rules.map((rule) => (rule.client === undefined ? rule : { ...rule, client }));
  // Tags outrank rules only while no client is listed or their own is, so the first listing includes theirs.
  const otherNames =
    settings.clients.length === 0 ? taggedClients.filter((name) => foldCase(name) !== foldCase(client)) : [];
  const addedClients = isNewClient ? [client, ...otherNames] : [];
  return {
    settings: {
      ...settings,
      rules: [...settings.rules, ...rules],
      clients: [...settings.clients, ...addedClients.map((name) => ({ name, rates: [] }))],
    },
    suggestion: { ...suggestion, client, isNewClient, rules },
    addedClients,
  };
}
