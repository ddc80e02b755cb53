import { foldCase, type TimesheetSettings } from '@calbus/protocol';

/** Maps each client and project name to one canonical spelling: that of the settings, or else the first encountered. */
export class NameNormalizer {
  readonly #canonicalNames = new Map<string, string>();
  readonly #clientIds: Map<string, string | undefined>;

  constructor({ clients, rules }: TimesheetSettings) {
    this.#clientIds = new Map(clients.map(({ name, id }) => [name, id]));
    for (const { name } of clients) this.normalizeClient(name);
    for (const { name, aliases = [] } of clients)
      for (const alias of aliases) this.#canonicalNames.getOrInsert(foldCase(alias), name);
    for (const { client = null, project = null } of rules)
      this.normalizeProject(this.normalizeClient(client), project);
    for (const { name, rates } of clients)
      for (const { project = null } of rates) this.normalizeProject(name, project);
  }

  normalizeClient(name: string | null): string | null {
    return name === null ? null : this.#canonicalNames.getOrInsert(foldCase(name), name);
  }

  normalizeProject(client: string | null, name: string | null): string | null {
    return name === null ? null : this.#canonicalNames.getOrInsert(`${client}\n${foldCase(name)}`, name);
  }

  /** For a listed client, the key is unchanged by a rename. */
  getClientKey(canonicalName: string): string {
    return this.#clientIds.get(canonicalName) ?? foldCase(canonicalName);
  }
}
