import { foldCase } from '@calbus/protocol';

const MAX_PARSED_LENGTH = 160;
const MAX_PHRASE_WORDS = 3;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー`;
const UNSPACED_PATTERN = new RegExp(`[${UNSPACED}]`, 'v');
/** Group 1 needs a dictionary. A katakana run stays whole, because the dictionary splits unknown names. */
const WORD_PATTERN = new RegExp(
  String.raw`([\p{sc=Han}\p{sc=Hiragana}\p{sc=Thai}]+)|[\p{sc=Katakana}ー]+|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`,
  'gv',
);
/** Group 1 is a ticket's prefix. A ticket is a segment of its own. */
const DELIMITER_PATTERN =
  /(?<![\p{sc=Latin}\d])([A-Z][A-Z\d]{1,9}-)\d+|[:;|/()[\]【】「」<>·•–—→]|\s[-+]+\s/gu;

/** Consecutive words of a title, or a ticket prefix. */
export interface Phrase {
  /** The case-folded `text`. */
  key: string;
  text: string;
  /** The offset of `text` in the title's. */
  offset: number;
  /** It fills the title's first or last segment and there are several, as in "Acme: review" or "Review (Acme)". */
  isLabel: boolean;
  /** `text` is a ticket prefix with its hyphen, such as "ACM-". */
  isTicket: boolean;
}

export interface Title {
  /** In NFKC. */
  text: string;
  key: string;
  /** Case-folded, without numbers and tickets. */
  words: string[];
  phrases: Phrase[];
}

interface Word {
  text: string;
  offset: number;
}

export const hasUnspacedScript = (text: string): boolean => UNSPACED_PATTERN.test(text);

let wordSegmenter: Intl.Segmenter | undefined;

function splitWords(text: string, start: number, end: number): Word[] {
  return [...text.slice(start, end).matchAll(WORD_PATTERN)].flatMap(({ 0: word, 1: run, index }) => {
    const offset = start + index;
    if (!run) return { text: word, offset };
    wordSegmenter ??= new Intl.Segmenter('ja', { granularity: 'word' });
    return [...wordSegmenter.segment(run)].map((part) => ({
      text: part.segment,
      offset: offset + part.index,
    }));
  });
}

const isNumber = ({ text }: Word): boolean => /^\d+$/.test(text);

export function parseTitle(rawText: string): Title {
  const text = rawText.normalize('NFKC').trim();
  const parsedText = text.slice(0, MAX_PARSED_LENGTH);
  const phrases: Phrase[] = [];
  const allSegments: Word[][] = [];
  let segmentStart = 0;
  for (const { 0: delimiter, 1: prefix, index } of parsedText.matchAll(DELIMITER_PATTERN)) {
    allSegments.push(splitWords(parsedText, segmentStart, index));
    segmentStart = index + delimiter.length;
    if (prefix)
      phrases.push({ key: foldCase(prefix), text: prefix, offset: index, isLabel: true, isTicket: true });
  }
  allSegments.push(splitWords(parsedText, segmentStart, parsedText.length));
  const segments = allSegments.filter((words) => words.length > 0);

  for (const [segmentIndex, words] of segments.entries()) {
    const isOuterSegment = segments.length > 1 && [0, segments.length - 1].includes(segmentIndex);
    for (const [wordIndex, { offset }] of words.entries())
      for (const [extraCount, last] of words.slice(wordIndex, wordIndex + MAX_PHRASE_WORDS).entries()) {
        if (isNumber(last)) continue;
        const phraseText = text.slice(offset, last.offset + last.text.length);
        const isLabel = isOuterSegment && extraCount + 1 === words.length;
        phrases.push({ key: phraseText.toLowerCase(), text: phraseText, offset, isLabel, isTicket: false });
      }
  }
  const words = segments.flat().flatMap((word) => (isNumber(word) ? [] : word.text.toLowerCase()));
  return { text, key: text.toLowerCase(), words, phrases };
}

/** Returns `title` without `phrase`, numbers and punctuation. Names that replace each other have equal contexts. */
export function getContext({ text }: Title, phrase: Phrase): string {
  return `${text.slice(0, phrase.offset)} ${text.slice(phrase.offset + phrase.text.length)}`
    .toLowerCase()
    .replace(/[^\p{L}\p{M}]+/gu, ' ')
    .trim();
}
