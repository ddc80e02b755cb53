import { countWhere, getShare, rankByFrequency } from '../collections.ts';
import type { Mention, Term } from '../evidence/title-index.ts';
import type { Attribution, Client } from './attribution.ts';
import { isLowerCase } from './names.ts';

/** Above this share of other clients' titles, a name is mostly used as an ordinary word. */
const MAX_FOREIGN_SHARE = 0.25;

/** Returns the most frequent spelling of `term`, preferring one with a capital. */
export function getSpelling({ key, mentions }: Term): string {
  const spellings = rankByFrequency(mentions.map(({ phrase }) => phrase.text)).map(([text]) => text);
  return spellings.find((text) => !isLowerCase(text)) ?? spellings[0] ?? key;
}

export function addTermIdentifier(attribution: Attribution, client: Client, term: Term): void {
  const { titleIndex } = attribution;
  const mentions = titleIndex.listAllMentions(term);
  const isForeign = ({ title }: Mention): boolean =>
    attribution.listTitleOwners(title).some((owner) => owner !== client);
  const isAmbiguous =
    countWhere(mentions, isForeign) > 1 && getShare(mentions, isForeign) > MAX_FOREIGN_SHARE;
  const entries = titleIndex.listEntries(mentions.filter(({ phrase }) => !isAmbiguous || phrase.isLabel));
  attribution.addIdentifier({
    client,
    source: term.isTicket ? 'ticket_prefix' : 'title_word',
    match: { titleWords: getSpelling(term) },
    entries: new Set(entries),
    mentions,
    isAmbiguous,
  });
}

const hasTerm = ({ identifiers }: Client, { key }: Term): boolean =>
  identifiers.some(({ mentions }) => mentions?.[0]?.phrase.key === key);

/** Attributes the titles that contain a client's name, alias or domain label. */
export function addNameIdentifiers(attribution: Attribution): void {
  for (const client of attribution.clients)
    for (const term of client.spellings.flatMap((spelling) => attribution.titleIndex.findTerms(spelling))) {
      if (hasTerm(client, term)) continue;
      const spelling = getSpelling(term);
      if (!term.isTicket && !isLowerCase(spelling)) attribution.proposeName(client, spelling);
      addTermIdentifier(attribution, client, term);
    }
}
