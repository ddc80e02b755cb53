import { foldCase, type Suggestion, type TimesheetRule } from '@calbus/protocol';
import { sumBy } from '@calbus/timesheet';
import { getDistinct, getShare, indexBy } from '../collections.ts';
import type { Decision, Entry } from '../evidence/load-evidence.ts';
import type { Title } from '../evidence/title.ts';
import type { Mention, TitleIndex } from '../evidence/title-index.ts';
import { toNameKey } from './names.ts';

const MIN_CLIENT_TIME_SHARE = 0.02;
export const MIN_CLIENT_MINUTES = 16 * 60;
/** A group of entries with this share of all time needs no other sign that it is a client's. */
const MIN_MAJOR_TIME_SHARE = 0.2;

export type Match = NonNullable<TimesheetRule['match']>;

export interface Client {
  name: string;
  /** The settings or an earlier decision name it. */
  isKnown: boolean;
  /** `name` is the user's spelling, and not derived from a domain. */
  isNamed: boolean;
  /** Its name, aliases and domain labels. */
  spellings: string[];
  /** `toNameKey` of each spelling. */
  nameKeys: string[];
  identifiers: Identifier[];
}

/** A condition that indicates a client. */
export interface Identifier {
  client: Client;
  source: Suggestion['sources'][number];
  /** Undefined if no rule can express it, so that it only supports or conflicts with other claims. */
  match: Match | undefined;
  /** The entries that it claims for `client`. `match` may match others too. */
  entries: Set<Entry>;
  /** Set for a term of titles. */
  mentions?: Mention[];
  /** The term is also used in another sense, so a rule needs more than the term. */
  isAmbiguous?: boolean;
}

/** The candidate clients, and their claims on entries. An entry that two clients claim belongs to neither. */
export class Attribution {
  readonly entries: Entry[];
  readonly titleIndex: TitleIndex;
  readonly clients: Client[] = [];
  readonly #disputedEntries: Set<Entry>;
  readonly #totalMinutes: number;
  readonly #clientsByNameKey = new Map<string, Client>();
  readonly #knownClientsByName = new Map<string, Client>();
  readonly #claimsByEntry = new Map<Entry, Identifier[]>();

  /** The decisions of `disputedEntries` are no evidence. */
  constructor(entries: Entry[], titleIndex: TitleIndex, disputedEntries: Set<Entry>) {
    this.#disputedEntries = disputedEntries;
    this.entries = entries;
    this.titleIndex = titleIndex;
    this.#totalMinutes = sumMinutes(entries);
  }

  findClient(name: string): Client | undefined {
    return this.#knownClientsByName.get(foldCase(name)) ?? this.#clientsByNameKey.get(toNameKey(name));
  }

  /** Two known clients stay distinct even if their names differ only in punctuation. */
  addKnownClient(name: string): Client {
    return this.#knownClientsByName.getOrInsertComputed(foldCase(name), () => this.#createClient(name, true));
  }

  getOrAddClient(name: string): Client {
    return this.findClient(name) ?? this.#createClient(name, false);
  }

  addSpelling(client: Client, spelling: string): void {
    if (client.spellings.includes(spelling)) return;
    const nameKey = toNameKey(spelling);
    client.spellings.push(spelling);
    client.nameKeys.push(nameKey);
    this.#clientsByNameKey.getOrInsert(nameKey, client);
  }

  addIdentifier(identifier: Identifier): void {
    identifier.client.identifiers.push(identifier);
    for (const entry of identifier.entries)
      this.#claimsByEntry.getOrInsertComputed(entry, () => []).push(identifier);
  }

  listClaims(entry: Entry): Identifier[] {
    return this.#claimsByEntry.get(entry)?.filter(({ entries }) => entries.has(entry)) ?? [];
  }

  getDecision(entry: Entry): Decision | undefined {
    return this.#disputedEntries.has(entry) ? undefined : entry.decision;
  }

  /** A decision overrides all claims. */
  listClaimants(entry: Entry): Client[] {
    const decision = this.getDecision(entry);
    if (!decision) return getDistinct(this.listClaims(entry).map(({ client }) => client));
    return decision.client === undefined ? [] : [this.addKnownClient(decision.client)];
  }

  getOwner(entry: Entry): Client | undefined {
    const claimants = this.listClaimants(entry);
    return claimants.length === 1 ? claimants[0] : undefined;
  }

  listTitleOwners(title: Title): Client[] {
    const entries = this.titleIndex.entriesByTitle.get(title) ?? [];
    return getDistinct(entries.flatMap((entry) => this.getOwner(entry) ?? []));
  }

  isMajor(entries: Entry[]): boolean {
    return sumMinutes(entries) >= MIN_MAJOR_TIME_SHARE * this.#totalMinutes;
  }

  /** Returns the entries of each plausible client. It omits contacts such as an accountant, a prospect or a gym. */
  groupByPlausibleOwner(): Map<Client, Entry[]> {
    const minMinutes = Math.min(MIN_CLIENT_MINUTES, MIN_CLIENT_TIME_SHARE * this.#totalMinutes);
    // A single title may be a recurring personal appointment, unless another client's entries have it too.
    const hasWorkTitles = (titles: Title[]): boolean =>
      titles.length > 1 || titles.some((title) => this.listTitleOwners(title).length > 1);
    const isPlausible = (entries: Entry[]): boolean =>
      entries.length > 1 &&
      (this.isMajor(entries) ||
        (sumMinutes(entries) >= minMinutes &&
          hasWorkTitles(listTitles(entries)) &&
          !isMostlyPersonal(entries)));
    const entriesByOwner = indexBy(this.entries, (entry) => {
      const owner = this.getOwner(entry);
      return owner ? [owner] : [];
    });
    return new Map([...entriesByOwner].filter(([{ isKnown }, entries]) => isKnown || isPlausible(entries)));
  }

  /** Gives a new client the name that the user writes, in place of its domain's label. */
  proposeName(client: Client, name: string): void {
    const isAcronym = /^[A-Z\d]+$/.test(name) && toNameKey(name) !== toNameKey(client.name);
    if (!client.isNamed && !isAcronym) Object.assign(client, { name, isNamed: true });
    this.addSpelling(client, name);
  }

  #createClient(name: string, isKnown: boolean): Client {
    const client = { name, isKnown, isNamed: isKnown, spellings: [], nameKeys: [], identifiers: [] };
    this.clients.push(client);
    this.addSpelling(client, name);
    return client;
  }
}

export const hasDomain = ({ identifiers }: Client): boolean =>
  identifiers.some(({ match }) => match?.attendeeDomain);

export const sumMinutes = (entries: Entry[]): number => sumBy(entries, ({ minutes }) => minutes);

export const isMostlyPersonal = (entries: Entry[]): boolean =>
  getShare(entries, ({ isOffHours, decision }) => isOffHours || decision?.source === 'personal') > 0.5;

export const listTitles = (entries: Entry[]): Title[] => getDistinct(entries.map(({ title }) => title));
