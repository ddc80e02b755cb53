import type { Period, TimesheetRule, TimesheetSettings } from '@calbus/protocol';
import { api } from '../api/client.ts';
import { getErrorStatus, invalidateTopics } from '../api/query-client.ts';
import { findClient, isSameClientName } from '../billing/clients.ts';
import { isEqualJson, updateSettings } from '../billing/settings.ts';
import { formatPlural } from '../format/numbers.ts';
import type { ActionResult } from '../timesheet/undo/undo-history.ts';
import { removeCachedSuggestion } from './use-suggestions.ts';

/**
 * Removes `rules`, and either all or none of `addedClients`: while any client is listed, rules outrank the tags of the
 * unlisted ones. They stay if one has been edited, or the suggestion's client is in another rule.
 */
function removeSuggestion(settings: TimesheetSettings, rules: TimesheetRule[], addedClients: string[]) {
  // Rules are compared by `match`, because the client may have been renamed since.
  const indexes = rules.map(({ match }) =>
    settings.rules.findLastIndex((rule) => isEqualJson(rule.match, match)),
  );
  const otherRules = settings.rules.filter((_, index) => !indexes.includes(index));
  const listedClients = addedClients.map((name) => findClient(settings.clients, name));
  const otherClients = settings.clients.filter((client) => !listedClients.includes(client));
  const areUnedited = listedClients.every((client, index) =>
    isEqualJson(client, { id: client?.id, name: addedClients[index], rates: [] }),
  );
  const isInOtherRule = otherRules.some(({ client = '' }) => isSameClientName(client, addedClients[0] ?? ''));
  // Their tags outranked rules before the first listing, and would not beside a client that was listed later.
  const precedeOtherClients = otherClients.length > 0 && listedClients.includes(settings.clients[0]);
  const isRemovable = areUnedited && !isInOtherRule && !precedeOtherClients;
  return { rules: otherRules, clients: isRemovable ? otherClients : settings.clients };
}

export async function acceptSuggestion(
  { from, to }: Period,
  id: string,
  name: string,
): Promise<ActionResult> {
  const { suggestion, addedClients } = await api
    .acceptSuggestion({ id, from, to, client: name })
    .catch((error) => {
      if (getErrorStatus(error) !== 404) throw error;
      void invalidateTopics('timesheet');
      throw new Error('This suggestion has changed in the meantime. Check the updated list.', {
        cause: error,
      });
    });
  await removeCachedSuggestion(id);
  const { client, entryCount, rules } = suggestion;
  return {
    message: `Assigned ${formatPlural(entryCount, 'entry', 'entries')} to ${client}.`,
    client,
    async undo() {
      await updateSettings((settings) => removeSuggestion(settings, rules, addedClients));
      return `Removed ${formatPlural(rules.length, 'rule')} for ${client}.`;
    },
  };
}
