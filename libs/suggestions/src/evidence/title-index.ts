import { containsWords } from '@calbus/protocol';
import { toNameKey } from '../clients/names.ts';
import { indexBy } from '../collections.ts';
import type { Entry } from './load-evidence.ts';
import { getContext, hasUnspacedScript, type Phrase, type Title } from './title.ts';

export interface Mention {
  title: Title;
  phrase: Phrase;
}

/** A phrase, and the distinct titles that contain it. */
export interface Term {
  key: string;
  isTicket: boolean;
  mentions: Mention[];
}

export const getMentionContext = ({ title, phrase }: Mention): string => getContext(title, phrase);

export class TitleIndex {
  readonly entriesByTitle: Map<Title, Entry[]>;
  readonly termsByKey = new Map<string, Term>();
  readonly #termsByNameKey: Map<string, Term[]>;

  constructor(entries: Entry[]) {
    this.entriesByTitle = Map.groupBy(entries, ({ title }) => title);
    for (const title of this.entriesByTitle.keys())
      for (const phrase of title.phrases) {
        const { key, isTicket } = phrase;
        const { mentions } = this.termsByKey.getOrInsertComputed(key, () => ({
          key,
          isTicket,
          mentions: [],
        }));
        if (mentions.at(-1)?.title !== title) mentions.push({ title, phrase });
      }
    this.#termsByNameKey = indexBy(this.termsByKey.values(), ({ key }) => [toNameKey(key)]);
  }

  /** Returns the spellings of `name` in titles, such as "Blue River", "BlueRiver" and "BLUERIVER-". */
  findTerms(name: string): Term[] {
    const nameKey = toNameKey(name);
    return nameKey.length > 1 ? (this.#termsByNameKey.get(nameKey) ?? []) : [];
  }

  listEntries(mentions: Mention[]): Entry[] {
    return mentions.flatMap(({ title }) => this.entriesByTitle.get(title) ?? []);
  }

  /** In a script without spaces a rule matches any substring, so this adds the titles that were split elsewhere. */
  listAllMentions({ key, mentions }: Term): Mention[] {
    if (!hasUnspacedScript(key)) return mentions;
    const mentionsByTitle = new Map(mentions.map((mention) => [mention.title, mention]));
    for (const title of this.entriesByTitle.keys()) {
      if (mentionsByTitle.has(title) || !containsWords(title.key, key)) continue;
      const phrase = { key, text: key, offset: title.key.indexOf(key), isLabel: false, isTicket: false };
      mentionsByTitle.set(title, { title, phrase });
    }
    return [...mentionsByTitle.values()];
  }
}
