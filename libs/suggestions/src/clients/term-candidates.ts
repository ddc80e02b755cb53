import { getDistinct, getShare } from '../collections.ts';
import type { Entry } from '../evidence/load-evidence.ts';
import { getMentionContext, type Mention, type Term, type TitleIndex } from '../evidence/title-index.ts';
import { getSpelling } from './name-identifiers.ts';
import { isLowerCase } from './names.ts';

const MAX_CANDIDATES = 500;
const MAX_LOWER_CASE_SHARE = 0.2;
/** The words of a name occur together in at least this share of the titles of its rarest word. */
const MIN_COHESION = 0.75;

/** A term that may stand for a client. */
export interface TermCandidate {
  term: Term;
  text: string;
  entries: Entry[];
  contexts: string[];
  /** The share of its titles that set it apart, as "Acme: review" does. */
  labelShare: number;
}

const isWrittenAsWord = ({ phrase: { isLabel, text } }: Mention): boolean =>
  !isLabel && [0, -1].some((index) => isLowerCase(text.split(' ').at(index) ?? ''));

/** Returns the terms that recur and are written as names, with those in the most contexts first. */
export function listTermCandidates(titleIndex: TitleIndex): TermCandidate[] {
  function isCohesive({ key, mentions, isTicket }: Term): boolean {
    const words = isTicket ? [] : (mentions[0]?.title.words.filter((word) => key.includes(word)) ?? []);
    const titleCounts = words.map((word) => titleIndex.termsByKey.get(word)?.mentions.length ?? 0);
    return words.length < 2 || mentions.length >= MIN_COHESION * Math.min(...titleCounts);
  }

  const terms = [...titleIndex.termsByKey.values()]
    .filter(({ key, mentions }) => key.length > 1 && mentions.length > 1)
    .filter((term) => getShare(term.mentions, isWrittenAsWord) <= MAX_LOWER_CASE_SHARE && isCohesive(term))
    .sort((a, b) => b.mentions.length - a.mentions.length)
    .slice(0, MAX_CANDIDATES);
  const isFragment = (term: Term): boolean =>
    terms.some(
      ({ key, mentions, isTicket }) =>
        !isTicket &&
        key !== term.key &&
        mentions.length === term.mentions.length &&
        key.includes(term.key) &&
        mentions[0]?.title === term.mentions[0]?.title,
    );
  return terms
    .filter((term) => !isFragment(term))
    .map((term) => ({
      term,
      text: getSpelling(term),
      entries: titleIndex.listEntries(term.mentions),
      contexts: getDistinct(term.mentions.map(getMentionContext)),
      labelShare: getShare(term.mentions, ({ phrase }) => phrase.isLabel),
    }))
    .sort((a, b) => b.contexts.length - a.contexts.length || b.labelShare - a.labelShare);
}
