import { containsWords, foldCase } from '@calbus/protocol';
import type { TimesheetCalendar } from '@calbus/timesheet';
import { sumBy } from '@calbus/timesheet';
import { countWhere, getShare, indexBy, rankByFrequency } from '../collections.ts';
import type { Entry } from '../evidence/load-evidence.ts';
import { type Attribution, type Client, isMostlyPersonal, listTitles, type Match } from './attribution.ts';
import { isColorName, isFirstWord, isGenericName, toNameKey } from './names.ts';
import { WorkVocabulary } from './vocabulary.ts';

const MAX_CONTAINERS = 200;
const MIN_PURITY = 0.9;
const MIN_NAMED_PURITY = 0.75;
/** The share of a client's entries that its own calendar or category holds. */
const MIN_CLIENT_COVERAGE = 0.6;
const MIN_CLAIMED_SHARE = 0.15;
/** A personal calendar can be as large as a client's, and have most of its entries in working hours. */
const MAX_OFF_HOURS_SHARE = 0.25;

/** A calendar or a category. */
export interface Container {
  source: 'calendar' | 'category';
  name: string;
  match: Match;
  entries: Entry[];
}

export function listCalendars(entries: Entry[], calendars: TimesheetCalendar[]): Container[] {
  const entriesById = indexBy(entries, ({ copies }) => copies.map(({ calendarId = '' }) => calendarId));
  return calendars
    .filter(({ id }) => entriesById.has(id))
    .map(({ id, name }) => ({
      source: 'calendar',
      name,
      match: { calendar: id || name },
      entries: entriesById.get(id) ?? [],
    }));
}

export function listCategories(entries: Entry[]): Container[] {
  const namesByKey = new Map<string, string>();
  const getName = (category: string): string => namesByKey.getOrInsert(foldCase(category), category);
  const entriesByName = indexBy(entries, ({ copies }) =>
    copies.flatMap(({ categories }) => categories.map((category) => getName(category.trim()))),
  );
  return [...entriesByName].map(([name, members]) => ({
    source: 'category',
    name,
    match: { category: name },
    entries: members,
  }));
}

const hasFullName = (name: string, { spellings }: Client): boolean =>
  spellings.some(
    (spelling) =>
      !isColorName(spelling) &&
      (toNameKey(name) === toNameKey(spelling) || containsWords(foldCase(name), foldCase(spelling))),
  );

function findNamedClient(attribution: Attribution, name: string): Client | undefined {
  const isNamed = ({ name: clientName, spellings }: Client): boolean =>
    isFirstWord(name, clientName) ||
    spellings.some((spelling) => containsWords(foldCase(name), foldCase(spelling)));
  const clients = attribution.clients.filter(isNamed);
  return attribution.findClient(name) ?? (clients.length === 1 ? clients[0] : undefined);
}

/** Attributes the calendars, or the categories, to the clients that they name, hold or stand for. */
export class ContainerAnalyzer {
  readonly #attribution: Attribution;
  readonly #isOwnName: (name: string) => boolean;
  /** The containers that have no client yet. */
  readonly #containers: Set<Container>;
  #attributedCount = 0;

  constructor(attribution: Attribution, containers: Container[], isOwnName: (name: string) => boolean) {
    this.#attribution = attribution;
    this.#isOwnName = isOwnName;
    this.#containers = new Set(
      containers.toSorted((a, b) => b.entries.length - a.entries.length).slice(0, MAX_CONTAINERS),
    );
  }

  /** Part of a client's name, or a color, counts only if the container's entries corroborate it. */
  addNamedContainers(): void {
    let vocabulary: WorkVocabulary | undefined;
    for (const container of this.#containers) {
      const client = isGenericName(container.name)
        ? this.#attribution.findClient(container.name)
        : findNamedClient(this.#attribution, container.name);
      // An unnamed owner may be the same client, under its domain's label.
      const owners = this.#listOwners(container).filter((owner) => owner === client || owner.isNamed);
      const ownedCount = countWhere(owners, (owner) => owner === client);
      if (!client || ownedCount < MIN_NAMED_PURITY * owners.length) continue;
      const { name, entries } = container;
      vocabulary ??= new WorkVocabulary(this.#attribution);
      const isCorroborated =
        hasFullName(name, client) ||
        ownedCount >= MIN_CLAIMED_SHARE * entries.length ||
        vocabulary.resemblesWork(listTitles(entries), name);
      if (!isCorroborated) continue;
      this.#addIdentifier(container, client);
      if (isFirstWord(name, client.name) && !isColorName(name)) this.#attribution.proposeName(client, name);
    }
  }

  /** Adds each container that holds most of one client's entries, and nearly none of the other clients'. */
  addExclusiveContainers(): void {
    const entriesByClient = this.#attribution.groupByPlausibleOwner();
    const claimedCount = sumBy(entriesByClient.values(), ({ length }) => length);
    for (const container of this.#listSpecificContainers()) {
      const owners = this.#listOwners(container).filter((owner) => entriesByClient.has(owner));
      const [[client, ownedCount] = [undefined, 0]] = rankByFrequency(owners);
      const clientEntryCount = (client && entriesByClient.get(client)?.length) ?? 0;
      const foreignCountOutside = claimedCount - clientEntryCount - (owners.length - ownedCount);
      const isExclusive =
        ownedCount >= Math.max(3, MIN_PURITY * owners.length, MIN_CLIENT_COVERAGE * clientEntryCount) &&
        ownedCount >= MIN_CLAIMED_SHARE * container.entries.length &&
        foreignCountOutside >= Math.max(3, ownedCount / 10);
      if (!client || !isExclusive) continue;
      this.#addIdentifier(container, client);
      // A category may be named after its color, so only a name that titles have is the client's.
      if (this.#attribution.titleIndex.findTerms(container.name).length > 0)
        this.#attribution.proposeName(client, container.name);
    }
  }

  /** An unclaimed container stands for a new client only if the user keeps one per client. */
  addNewClients(): void {
    const attribution = this.#attribution;
    const unclaimed = this.#listSpecificContainers().filter(
      (container) =>
        container.entries.length > 2 &&
        !container.name.includes('@') &&
        this.#listOwners(container).length <= (1 - MIN_PURITY) * container.entries.length,
    );
    const addClient = (container: Container): void => {
      const client = attribution.getOrAddClient(container.name);
      this.#addIdentifier(container, client);
      attribution.proposeName(client, container.name);
    };
    const majorContainers = unclaimed.filter(
      ({ entries }) =>
        attribution.isMajor(entries) &&
        getShare(entries, ({ isOffHours }) => isOffHours) <= MAX_OFF_HOURS_SHARE,
    );
    if (this.#attributedCount === 0 && majorContainers.length < 2) return;
    majorContainers.forEach(addClient);
    const vocabulary = new WorkVocabulary(attribution);
    for (const container of unclaimed)
      if (
        this.#containers.has(container) &&
        vocabulary.resemblesWork(listTitles(container.entries), container.name)
      )
        addClient(container);
  }

  /** A general calendar or category holds more than its only visible client. */
  #listSpecificContainers(): Container[] {
    return [...this.#containers].filter(
      ({ name, entries }) => !isGenericName(name) && !this.#isOwnName(name) && !isMostlyPersonal(entries),
    );
  }

  #listOwners({ entries }: Container): Client[] {
    return entries.flatMap((entry) => this.#attribution.getOwner(entry) ?? []);
  }

  #addIdentifier(container: Container, client: Client): void {
    const { source, match, entries } = container;
    this.#attribution.addIdentifier({ client, source, match, entries: new Set(entries) });
    this.#containers.delete(container);
    this.#attributedCount++;
  }
}
