import { sumBy } from '@calbus/timesheet';
import { countWhere, indexBy } from '../collections.ts';
import type { Title } from '../evidence/title.ts';
import { getMentionContext, type Mention } from '../evidence/title-index.ts';
import {
  type Attribution,
  type Client,
  isMostlyPersonal,
  listTitles,
  MIN_CLIENT_MINUTES,
  sumMinutes,
} from './attribution.ts';
import { addTermIdentifier } from './name-identifiers.ts';
import { createAbbreviationPredicate, isAbbreviation, isFirstWord, isGenericName } from './names.ts';
import { listTermCandidates, type TermCandidate } from './term-candidates.ts';
import { WorkVocabulary } from './vocabulary.ts';

/** Each new client costs one pass over the entries. */
const MAX_NEW_CLIENTS = 20;
/** The share of a term's titles that may be other clients'. It rounds to none for a rare term. */
const MAX_FOREIGN_SHARE = 0.1;
/** The highest accepted probability that a term accompanies one client, or avoids all, by chance. */
const MAX_CHANCE_PROBABILITY = 0.002;
/** The highest accepted probability that any term accompanies one client by chance. */
const MAX_FAMILY_ERROR_RATE = 0.01;
/** The supporting titles that one contradicting title cancels. */
const COUNTEREXAMPLE_WEIGHT = 4;
const MIN_LABEL_SHARE = 1 / 3;

/** What is known of the plausible clients at one time. */
interface ClientSnapshot {
  vocabulary: WorkVocabulary;
  /** Each client's share of all the clients' distinct titles. */
  titleShares: Map<Client, number>;
  /** The clients' share of all distinct titles. */
  claimedShare: number;
}

function createSnapshot(attribution: Attribution): ClientSnapshot {
  const titleCounts = [...attribution.groupByPlausibleOwner()].map(([client, entries]) => ({
    client,
    count: listTitles(entries).length,
  }));
  const claimedCount = sumBy(titleCounts, ({ count }) => count);
  return {
    vocabulary: new WorkVocabulary(attribution),
    titleShares: new Map(titleCounts.map(({ client, count }) => [client, count / claimedCount])),
    claimedShare: Math.min(1, claimedCount / attribution.titleIndex.entriesByTitle.size),
  };
}

const listWordMentions = ({ identifiers }: Client): Mention[] =>
  identifiers.flatMap(({ source, mentions = [] }) => (source === 'title_word' ? mentions : []));

/** Finds the abbreviations, labels, ticket prefixes and project names in titles, from how they co-occur. */
export class TermAnalyzer {
  readonly #attribution: Attribution;
  readonly #candidates: TermCandidate[];
  readonly #candidatesByContext: Map<string, TermCandidate[]>;
  #newClientCount = 0;

  constructor(attribution: Attribution, isOwnName: (name: string) => boolean) {
    this.#attribution = attribution;
    this.#candidates = listTermCandidates(attribution.titleIndex).filter(
      ({ text, entries }) => !isGenericName(text) && !isOwnName(text) && !isMostlyPersonal(entries),
    );
    this.#candidatesByContext = indexBy(this.#candidates, ({ contexts }) => contexts);
  }

  /** A preliminary pass omits the conclusions that later claims could refute: project names and new ticket clients. */
  addIdentifiers(kind: 'tickets' | 'words', pass: 'preliminary' | 'final'): void {
    const attribution = this.#attribution;
    const usedKeys = new Set(
      attribution.clients.flatMap(({ identifiers }) =>
        identifiers.map(({ mentions }) => mentions?.[0]?.phrase.key),
      ),
    );
    const nameContexts = new Set(attribution.clients.flatMap(listWordMentions).map(getMentionContext));
    let snapshot = createSnapshot(attribution);

    for (const candidate of this.#candidates) {
      const { term, text, entries, contexts, labelShare } = candidate;
      if (term.isTicket !== (kind === 'tickets') || usedKeys.has(term.key)) continue;
      if (entries.every((entry) => entry.decision || attribution.listClaims(entry).length > 0)) continue;
      // The contexts in which the term takes the position of a client's name.
      const substitutionCount = countWhere(
        contexts,
        (context) => context !== '' && nameContexts.has(context),
      );
      const isSubstitute = substitutionCount >= Math.max(2, contexts.length / 5);
      const isNameLike = isSubstitute || labelShare >= MIN_LABEL_SHARE;
      const isFinal = pass === 'final';
      const existingClient = this.#findClient(candidate, { isNameLike, isSubstitute, isFinal }, snapshot);
      const mayBeNew = isFinal || !term.isTicket;
      if (!existingClient && !(mayBeNew && this.#isNewClient(candidate, isSubstitute, snapshot))) continue;
      const client = existingClient ?? attribution.getOrAddClient(term.isTicket ? text.slice(0, -1) : text);
      addTermIdentifier(attribution, client, term);
      if (!term.isTicket && (isNameLike || !existingClient || isAbbreviation(text, client.name))) {
        attribution.proposeName(client, text);
        for (const context of contexts) nameContexts.add(context);
      }
      if (existingClient) continue;
      this.#newClientCount++;
      snapshot = createSnapshot(attribution);
    }
  }

  #findClient(
    { term, text, entries }: TermCandidate,
    { isNameLike, isSubstitute, isFinal }: Record<'isNameLike' | 'isSubstitute' | 'isFinal', boolean>,
    { titleShares, vocabulary }: ClientSnapshot,
  ): Client | undefined {
    const attribution = this.#attribution;
    const { mentions, isTicket } = term;
    const mentionsByOwner = indexBy(mentions, ({ title }) => attribution.listTitleOwners(title));
    const claimedCount = sumBy(mentionsByOwner.values(), ({ length }) => length);
    const countOwned = (client: Client): number => mentionsByOwner.get(client)?.length ?? 0;
    const countForeign = (client: Client): number => claimedCount - countOwned(client);

    // The spelling is evidence too, so an abbreviation tolerates more foreign titles.
    const [abbreviatedClient, otherClient] = this.#listAbbreviatedClients(text).filter(
      (client) =>
        countForeign(client) <=
        Math.max(Number(!isTicket && isFirstWord(text, client.name)), countOwned(client) / 2),
    );
    if (abbreviatedClient && !otherClient) {
      // "Car:" starts "Carlsberg" too, so a word also needs titles like those of the clients' work.
      const isDistinctive =
        isNameLike &&
        text.length - Number(isTicket) > 2 &&
        (isTicket || isSubstitute || vocabulary.resemblesWork(listTitles(entries), text));
      const isSupported = isNameLike || isFirstWord(text, abbreviatedClient.name);
      if (isDistinctive || countOwned(abbreviatedClient) + Number(isSupported) > 1) return abbreviatedClient;
    }

    const [[client, ownedMentions] = []] = [...mentionsByOwner].sort(([, a], [, b]) => b.length - a.length);
    if (!client || !ownedMentions || !titleShares.has(client)) return undefined;
    if (countForeign(client) > MAX_FOREIGN_SHARE * Math.min(mentions.length, 4 * ownedMentions.length))
      return undefined;
    if (isTicket) return ownedMentions.length > 1 ? client : undefined;
    const ownedContextCount = new Set(ownedMentions.map(getMentionContext)).size;
    // Another name replaces the client's name, whereas an activity accompanies it.
    if (isNameLike && ownedContextCount > 1 && !this.#isAccompanied(mentions, client)) return client;
    const chanceProbability =
      (titleShares.get(client) ?? 1) ** (ownedContextCount - COUNTEREXAMPLE_WEIGHT * countForeign(client));
    // The Bonferroni correction: among many terms, some accompany one client by chance.
    const isSignificant =
      chanceProbability <= Math.min(MAX_CHANCE_PROBABILITY, MAX_FAMILY_ERROR_RATE / this.#candidates.length);
    return isFinal && isSignificant && ownedContextCount > 3 && 2 * ownedMentions.length >= mentions.length
      ? client
      : undefined;
  }

  #listAbbreviatedClients(text: string): Client[] {
    const isAbbreviated = createAbbreviationPredicate(text);
    return this.#attribution.clients.filter(({ nameKeys }) => nameKeys.some(isAbbreviated));
  }

  #isAccompanied(mentions: Mention[], client: Client): boolean {
    const namedTitles = new Set<Title>(listWordMentions(client).map(({ title }) => title));
    return mentions.some(({ title }) => namedTitles.has(title));
  }

  #isNewClient(
    { term, text, entries, contexts, labelShare }: TermCandidate,
    isSubstitute: boolean,
    { vocabulary, titleShares, claimedShare }: ClientSnapshot,
  ): boolean {
    const attribution = this.#attribution;
    if (term.mentions.length < 3 || this.#newClientCount >= MAX_NEW_CLIENTS) return false;
    const isClaimed = ({ title }: Mention): boolean =>
      attribution.listTitleOwners(title).some((owner) => titleShares.has(owner));
    const claimedCount = countWhere(term.mentions, isClaimed);
    if (claimedCount > MAX_FOREIGN_SHARE * term.mentions.length) return false;
    const isLabel = labelShare >= 0.5;
    const isShared = (context: string): boolean => (this.#candidatesByContext.get(context)?.length ?? 0) > 1;
    // In a sparse calendar, a few personal entries are a major share. An uncorroborated partial name needs more time.
    const isMajor =
      attribution.isMajor(entries) &&
      (term.isTicket ||
        sumMinutes(entries) >= MIN_CLIENT_MINUTES ||
        this.#listAbbreviatedClients(text).length === 0);
    if (isMajor && (isLabel || countWhere(contexts, isShared) > 1)) return true;
    // An activity would occur in the other clients' titles too.
    const avoidsClients =
      (1 - claimedShare) ** (contexts.length - COUNTEREXAMPLE_WEIGHT * claimedCount) <=
      MAX_CHANCE_PROBABILITY;
    return (isLabel || isSubstitute || avoidsClients) && vocabulary.resemblesWork(listTitles(entries), text);
  }
}
