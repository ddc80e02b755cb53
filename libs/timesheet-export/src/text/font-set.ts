import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { create, type Font, type GlyphRun } from 'fontkit';
import type { CjkLanguage } from './cjk-language.ts';
import {
  CJK_FAMILIES,
  type FallbackFamily,
  type FontWeight,
  findFallbackFontPaths,
  getPrimaryFontPath,
} from './font-catalog.ts';

/** pdfkit has no direction option, but passes `features` to `font.layout` without splitting the text into words. */
export const RIGHT_TO_LEFT_FEATURES: PDFKit.Mixins.OpenTypeFeatures[] = ['rtla'];

const WEIGHT_AXIS_VALUES: Record<FontWeight, number> = { regular: 400, bold: 700 };

/** Latin and Cyrillic letters, digits and punctuation, without combining marks or the soft hyphen. */
const UNSHAPED_TEXT_PATTERN = /^[\x20-\x7E\xA0-\xAC\xAE-\u017F\u0400-\u045F\u2010-\u2026€]*$/;

/** Maps each character to one glyph, without kerning or ligatures. Shaping would take a third of a PDF's time. */
function layOutUnshaped(font: Font, text: string): GlyphRun {
  const glyphs = font.glyphsForString(text);
  const positions = glyphs.map(({ advanceWidth }) => ({
    xAdvance: advanceWidth,
    yAdvance: 0,
    xOffset: 0,
    yOffset: 0,
  }));
  return {
    glyphs,
    positions,
    // pdfkit reads this after it has scaled `positions`.
    get advanceWidth() {
      return positions.reduce((sum, { xAdvance }) => sum + xAdvance, 0);
    },
  } as GlyphRun;
}

/** The version of the `post` table that has no glyph names. */
const UNNAMED_POST_VERSION = 0x0003_0000;

/** fontkit would decode the names of a TrueType file's 6,000 glyphs, which a PDF does not use. */
function readFontWithoutGlyphNames(path: string): Font {
  const file = readFileSync(path);
  const font = create(file) as Font & { directory: { tables: { post: { offset: number } } } };
  if (font.type === 'TTF') file.writeUInt32BE(UNNAMED_POST_VERSION, font.directory.tables.post.offset);
  return font;
}

/** Opens a font whose `layout` is right-to-left only if it receives RIGHT_TO_LEFT_FEATURES. */
function openFont(path: string, weight: FontWeight): Font {
  let font = readFontWithoutGlyphNames(path);
  if (font.variationAxes.wght) {
    font = font.getVariation({ wght: WEIGHT_AXIS_VALUES[weight] });
    // pdfkit merges fonts with equal names, and all of a family's files and weights have the same name.
    Object.defineProperty(font, 'postscriptName', {
      value: basename(path).replace('wght-normal.woff2', weight),
    });
  }
  // fontkit infers the direction from the script, which is wrong for Arabic digits and for punctuation.
  const shapeText = font.layout.bind(font);
  // pdfkit caches only text that has no features.
  const rightToLeftRuns = new Map<string, GlyphRun>();
  font.layout = (text: string, features?: unknown): GlyphRun => {
    if (!features)
      return UNSHAPED_TEXT_PATTERN.test(text)
        ? layOutUnshaped(font, text)
        : shapeText(text, [], null, null, 'ltr');
    const run = rightToLeftRuns.getOrInsertComputed(text, () => shapeText(text, [], null, null, 'rtl'));
    // pdfkit scales `positions` in place, so it receives a copy.
    return Object.assign(Object.create(run), {
      positions: run.positions.map((position) => ({ ...position })),
    });
  };
  return font;
}

function hasAllGlyphs(font: Font, grapheme: string): boolean {
  const visibleCharacters = [...grapheme.replace(/\p{Default_Ignorable_Code_Point}/gu, '')];
  return visibleCharacters.every((character) => font.hasGlyphForCodePoint(character.codePointAt(0) ?? 0));
}

/** The fonts of one document in one weight. Each file is opened on first use. */
export class FontSet {
  readonly #weight: FontWeight;
  readonly #fontsByPath = new Map<string, Font>();
  readonly #fontsByLanguageAndGrapheme = new Map<string, Font | null>();
  readonly primaryFont: Font;

  constructor(weight: FontWeight) {
    this.#weight = weight;
    this.primaryFont = openFont(getPrimaryFontPath(weight), weight);
  }

  /** Returns the first font that has every character of `grapheme`, or null if none has. */
  findFont(grapheme: string, language: CjkLanguage): Font | null {
    return this.#fontsByLanguageAndGrapheme.getOrInsertComputed(
      `${language} ${grapheme}`,
      () =>
        this.#iterateCandidateFonts(grapheme, language).find((font) => hasAllGlyphs(font, grapheme)) ?? null,
    );
  }

  *#iterateCandidateFonts(grapheme: string, language: CjkLanguage): Generator<Font> {
    // The primary font has only a part of the Arabic script, and letters do not join across fonts.
    if (/^\p{Script_Extensions=Arabic}/u.test(grapheme)) yield* this.#iterateFamilyFonts('arabic', grapheme);
    yield this.primaryFont;
    for (const family of ['devanagari', 'thai', ...CJK_FAMILIES[language]] as const)
      yield* this.#iterateFamilyFonts(family, grapheme);
  }

  *#iterateFamilyFonts(family: FallbackFamily, grapheme: string): Generator<Font> {
    for (const path of findFallbackFontPaths(family, grapheme))
      yield this.#fontsByPath.getOrInsertComputed(path, () => openFont(path, this.#weight));
  }
}
