import { type BidiParagraph, isRightToLeftLevel, resolveBidiLevels, toVisualOrder } from './bidi.ts';
import type { FontWeight } from './font-catalog.ts';
import { FontSet, RIGHT_TO_LEFT_FEATURES } from './font-set.ts';
import { type TextRange, wrapLines } from './line-breaks.ts';
import { toPrintableText } from './printable-text.ts';
import { sliceRuns, splitIntoRuns, type TextRun } from './text-runs.ts';

export interface TextStyle {
  fontSize: number;
  weight: FontWeight;
}

export interface TextLimits {
  maxWidth: number;
  /** Longer text is truncated with an ellipsis. */
  maxLines: number;
  maxCharacters?: number;
}

export interface TextLine {
  /** In left-to-right order. */
  runs: (TextRun & { width: number })[];
  width: number;
}

/** All dimensions are in points. */
export interface TextBlock {
  lines: TextLine[];
  fontSize: number;
  isRightToLeft: boolean;
  lineHeight: number;
  width: number;
  height: number;
}

const MAX_CACHED_BLOCKS = 5000;

/** In em. The fallback fonts have stacked marks and deep descenders, so they need more leading. */
const ASCENT = 0.928;
const PRIMARY_LINE_HEIGHT = 1.164;
const FALLBACK_LINE_HEIGHT = 1.5;

/** Shaping reorders or decomposes these scripts' characters, so a PDF viewer cannot copy them from the glyphs. */
const REORDERED_SCRIPT_PATTERN = /[\p{Script=Devanagari}\p{Script=Thai}]/u;

const getFeatures = ({ level }: TextRun) => (isRightToLeftLevel(level) ? RIGHT_TO_LEFT_FEATURES : undefined);

/** Replaces the text from index `end` with an ellipsis, which has the level of the preceding character. */
function truncateParagraph({ text, levels, isRightToLeft }: BidiParagraph, end: number): BidiParagraph {
  return {
    text: `${text.slice(0, end)}…`,
    levels: levels && [...levels.slice(0, end), levels[end - 1] ?? 0],
    isRightToLeft,
  };
}

/** Lays out and draws text in a pdfkit document, with font fallback, bidi reordering and line wrapping. */
export class TextRenderer {
  readonly #document: PDFKit.PDFDocument;
  readonly #fontSets = new Map<FontWeight, FontSet>();
  /** Dates, amounts and the titles of a series repeat in many rows. */
  readonly #blockCache = new Map<string, TextBlock>();

  constructor(document: PDFKit.PDFDocument) {
    this.#document = document;
  }

  layOutText(text: string, style: TextStyle, limits: TextLimits): TextBlock {
    if (this.#blockCache.size >= MAX_CACHED_BLOCKS) this.#blockCache.clear();
    const cacheKey = `${style.fontSize} ${style.weight} ${limits.maxWidth} ${limits.maxLines} ${limits.maxCharacters} ${text}`;
    return this.#blockCache.getOrInsertComputed(cacheKey, () => this.#createBlock(text, style, limits));
  }

  /** Draws in the document's fill color. The lines of a right-to-left block are aligned with its right edge. */
  drawText(
    { lines, fontSize, isRightToLeft, lineHeight, width }: TextBlock,
    left: number,
    top: number,
  ): void {
    for (const [lineIndex, line] of lines.entries()) {
      const baselineY = top + lineIndex * lineHeight + ASCENT * fontSize;
      let cursorX = isRightToLeft ? left + width - line.width : left;
      for (const run of line.runs) {
        const document = this.#selectFont(run, fontSize);
        const needsActualText = REORDERED_SCRIPT_PATTERN.test(run.text);
        if (needsActualText) document.markContent('Span', { actual: run.text });
        document.text(run.text, cursorX, baselineY, {
          lineBreak: false,
          baseline: 'alphabetic',
          features: getFeatures(run),
        });
        if (needsActualText) document.endMarkedContent();
        cursorX += run.width;
      }
    }
  }

  #createBlock(text: string, { fontSize, weight }: TextStyle, limits: TextLimits): TextBlock {
    const { maxWidth, maxLines, maxCharacters } = limits;
    const fonts = this.#fontSets.getOrInsertComputed(weight, () => new FontSet(weight));
    const paragraph = resolveBidiLevels(toPrintableText(text, maxCharacters));
    const runs = splitIntoRuns(paragraph, fonts);
    let lines = [this.#createLine(runs, fontSize)];
    if (lines.some(({ width }) => width > maxWidth)) {
      const measureRange = (range: TextRange) => this.#createLine(sliceRuns(runs, range), fontSize).width;
      const ranges = wrapLines(paragraph.text, maxWidth, measureRange)
        .take(maxLines + 1)
        .toArray();
      lines = ranges.slice(0, maxLines).map((range) => this.#createLine(sliceRuns(runs, range), fontSize));
      const lastRange = ranges[maxLines - 1];
      if (lastRange && ranges.length > maxLines) {
        // The ellipsis is at most 1 em wide.
        const [{ end } = lastRange] = wrapLines(
          paragraph.text,
          maxWidth - fontSize,
          measureRange,
          lastRange.start,
        );
        const truncatedRuns = splitIntoRuns(truncateParagraph(paragraph, end), fonts);
        lines[maxLines - 1] = this.#createLine(
          sliceRuns(truncatedRuns, { start: lastRange.start, end: end + 1 }),
          fontSize,
        );
      }
    }
    const hasFallbackFont = runs.some(({ font }) => font !== fonts.primaryFont);
    const lineHeight = fontSize * (hasFallbackFont ? FALLBACK_LINE_HEIGHT : PRIMARY_LINE_HEIGHT);
    return {
      lines,
      fontSize,
      isRightToLeft: paragraph.isRightToLeft,
      lineHeight,
      width: Math.max(...lines.map(({ width }) => width)),
      height: lines.length * lineHeight,
    };
  }

  #createLine(logicalRuns: TextRun[], fontSize: number): TextLine {
    const runs = toVisualOrder(logicalRuns).map((run) => ({
      ...run,
      width: this.#selectFont(run, fontSize).widthOfString(run.text, { features: getFeatures(run) }),
    }));
    return { runs, width: runs.reduce((sum, { width }) => sum + width, 0) };
  }

  #selectFont({ font }: TextRun, fontSize: number): PDFKit.PDFDocument {
    // pdfkit accepts a fontkit font, which its type declarations omit.
    return this.#document.font(font as unknown as Uint8Array, fontSize);
  }
}
