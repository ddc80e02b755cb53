import { sumBy } from '@calbus/timesheet';
import { getShare, rankByFrequency } from '../collections.ts';
import type { Title } from '../evidence/title.ts';
import { type Attribution, listTitles } from './attribution.ts';

const MIN_FAMILIAR_TITLE_SHARE = 0.6;

const countTitlesByWord = (titles: Title[]) =>
  new Map(rankByFrequency(titles.flatMap(({ words }) => [...new Set(words)])));

/** The words in the titles of the clients' working time. */
export class WorkVocabulary {
  readonly #titles: Set<Title>;
  readonly #titleCountsByWord: Map<string, number>;

  constructor(attribution: Attribution) {
    const entries = [...attribution.groupByPlausibleOwner().values()].flat();
    const titles = listTitles(entries.filter(({ isOffHours }) => !isOffHours));
    this.#titles = new Set(titles);
    this.#titleCountsByWord = countTitlesByWord(titles);
  }

  /**
   * Returns, for each of `titles`, the share of its words outside `name` that titles other than `titles` have. Words
   * are weighted by length, which discounts articles and prepositions in any language.
   */
  measureFamiliarity(titles: Title[], name: string): number[] {
    const ownCounts = countTitlesByWord(titles.filter((title) => this.#titles.has(title)));
    const isFamiliar = (word: string): boolean =>
      (this.#titleCountsByWord.get(word) ?? 0) > (ownCounts.get(word) ?? 0);
    return titles.map((title) => {
      const words = title.words.filter((word) => !name.toLowerCase().includes(word));
      const totalLength = sumBy(words, ({ length }) => length);
      return totalLength === 0 ? 1 : sumBy(words.filter(isFamiliar), ({ length }) => length) / totalLength;
    });
  }

  isFamiliar(title: Title, name: string): boolean {
    return this.resemblesWork([title], name);
  }

  getUnfamiliarShare(): number {
    return getShare([...this.#titles], (title) => !this.isFamiliar(title, ''));
  }

  resemblesWork(titles: Title[], name: string): boolean {
    return (
      getShare(this.measureFamiliarity(titles, name), (share) => share >= 0.5) >= MIN_FAMILIAR_TITLE_SHARE
    );
  }
}
