import type { Font } from 'fontkit';
import { type BidiParagraph, isRightToLeftLevel, mirrorCharacters } from './bidi.ts';
import { detectCjkLanguage } from './cjk-language.ts';
import type { FontSet } from './font-set.ts';
import type { TextRange } from './line-breaks.ts';
import { segmentText } from './segmenters.ts';

/** Text with one font and one bidi level, in logical order. */
export interface TextRun {
  text: string;
  /** The index of the run in its paragraph's text. */
  start: number;
  font: Font;
  level: number;
}

/** Characters that the primary font has in both weights. Text with no others needs no segmentation. */
const PRIMARY_FONT_TEXT_PATTERN = /^[\x20-\x7E\xA0-\u017F\u0400-\u045F\u2010-\u2026€]*$/;

/** Splits a paragraph where the font or the level changes. A grapheme that no font has becomes U+FFFD. */
export function splitIntoRuns({ text, levels }: BidiParagraph, fonts: FontSet): TextRun[] {
  if (!levels && PRIMARY_FONT_TEXT_PATTERN.test(text))
    return [{ text, start: 0, font: fonts.primaryFont, level: 0 }];
  const language = detectCjkLanguage(text);
  const runs: TextRun[] = [];
  for (const { segment, index } of segmentText(text, 'grapheme')) {
    const level = levels?.[index] ?? 0;
    const grapheme = isRightToLeftLevel(level) ? mirrorCharacters(segment) : segment;
    const matchingFont = fonts.findFont(grapheme, language);
    const font = matchingFont ?? fonts.primaryFont;
    // The zero-width padding preserves the indexes of the following characters.
    const runText = matchingFont ? grapheme : '\uFFFD'.padEnd(grapheme.length, '\u2060');
    const lastRun = runs.at(-1);
    if (lastRun?.font === font && lastRun.level === level) lastRun.text += runText;
    else runs.push({ text: runText, start: index, font, level });
  }
  return runs;
}

/** Returns the parts of `runs` that are within the range. */
export function sliceRuns(runs: TextRun[], { start, end }: TextRange): TextRun[] {
  return runs
    .filter((run) => Math.max(start, run.start) < Math.min(end, run.start + run.text.length))
    .map((run) => ({
      ...run,
      text: run.text.slice(Math.max(0, start - run.start), end - run.start),
      start: Math.max(start, run.start),
    }));
}
