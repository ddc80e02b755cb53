import type { TimesheetClient } from '@calbus/protocol';
import { findClient, isSameClientName } from '@calbus/protocol/client-matching';
import { getEditedFields, updateSettings } from './settings.ts';

export { findClient, isSameClientName };

/** Compares by `id` if `reference` has one, because another tab may have renamed the client. */
export const isSameClient = (client: TimesheetClient, reference: TimesheetClient): boolean =>
  reference.id ? client.id === reference.id : isSameClientName(client.name, reference.name);

/**
 * Applies the fields of `edited` that differ from `base`, and lists the client if it is not listed.
 * Listing the first client lets rules take precedence over other tags, so `tagClientNames` are then listed too.
 */
export function saveClient(base: TimesheetClient, edited: TimesheetClient, tagClientNames: string[]) {
  return updateSettings(({ clients, rules }) => {
    const current = clients.find((client) => isSameClient(client, base));
    if (current) {
      const updatedClient = { ...current, ...getEditedFields(base, edited, current) };
      return { clients: clients.with(clients.indexOf(current), updatedClient) };
    }
    if (base.id) throw new Error('This client has been removed elsewhere. Reload the page to see it.');
    // The server adds an alias only when a listed client is renamed.
    const aliases = isSameClientName(base.name, edited.name) ? undefined : [base.name];
    const otherNames = tagClientNames.filter(
      (name) => clients.length === 0 && rules.length > 0 && !findClient([base, edited], name),
    );
    return {
      clients: [...clients, { ...edited, aliases }, ...otherNames.map((name) => ({ name, rates: [] }))],
    };
  });
}
