import { LineBreaker } from 'linebreak';
import { segmentText } from './segmenters.ts';

export interface TextRange {
  start: number;
  end: number;
}

/** Returns the end index of each unbreakable segment of `text`, in ascending order. */
function findBreakIndexes(text: string): number[] {
  const indexes = new Set(Array.from(new LineBreaker(text), ({ position }) => position));
  // Thai has no spaces between words, and UAX #14 requires a dictionary for it.
  for (const match of text.matchAll(/\p{Script=Thai}+/gu)) {
    for (const { index } of segmentText(match[0], 'word')) if (index > 0) indexes.add(match.index + index);
  }
  // Korean has spaces between words, but UAX #14 also allows a break between syllables.
  for (const { index } of text.matchAll(/(?<=\p{Script=Hangul})\p{Script=Hangul}/gu)) indexes.delete(index);
  return [...indexes].sort((a, b) => a - b);
}

/** Yields the lines of `text` from `startIndex`, without trailing spaces. A word wider than `maxWidth` is split between graphemes. */
export function* wrapLines(
  text: string,
  maxWidth: number,
  measureRange: (range: TextRange) => number,
  startIndex = 0,
): Generator<TextRange> {
  function trimRange(start: number, end: number): TextRange {
    return { start, end: start + text.slice(start, end).trimEnd().length };
  }
  function* splitSegments(): Generator<TextRange> {
    let start = startIndex;
    for (const end of findBreakIndexes(text).filter((index) => index > startIndex)) {
      if (measureRange(trimRange(start, end)) <= maxWidth) yield { start, end };
      else {
        for (const { index, segment } of segmentText(text.slice(start, end), 'grapheme'))
          yield { start: start + index, end: start + index + segment.length };
      }
      start = end;
    }
  }

  let lineStart = startIndex;
  let lineWidth = 0;
  for (const segment of splitSegments()) {
    const visibleWidth = measureRange(trimRange(segment.start, segment.end));
    if (segment.start > lineStart && visibleWidth > 0 && lineWidth + visibleWidth > maxWidth) {
      yield trimRange(lineStart, segment.start);
      lineStart = segment.start;
      lineWidth = 0;
    }
    lineWidth += measureRange(segment);
  }
  yield trimRange(lineStart, text.length);
}
