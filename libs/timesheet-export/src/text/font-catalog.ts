import { createRequire } from 'node:module';
import type { CjkLanguage } from './cjk-language.ts';

const requireModule = createRequire(import.meta.url);

export type FontWeight = 'regular' | 'bold';

/** The NAME of a package `@fontsource-variable/noto-sans-NAME`. */
export type FallbackFamily = 'arabic' | 'devanagari' | 'thai' | 'sc' | 'tc' | 'jp' | 'kr';

/** The preferred family comes first. The others supply the characters that it lacks. */
export const CJK_FAMILIES: Record<CjkLanguage, FallbackFamily[]> = {
  'zh-Hans': ['sc', 'tc', 'jp', 'kr'],
  'zh-Hant': ['tc', 'sc', 'jp', 'kr'],
  ja: ['jp', 'tc', 'sc', 'kr'],
  ko: ['kr', 'tc', 'jp', 'sc'],
};

/** The primary font covers Latin, Greek, Cyrillic and Hebrew. */
export const getPrimaryFontPath = (weight: FontWeight): string =>
  requireModule.resolve(`dejavu-fonts-ttf/ttf/DejaVuSansCondensed${weight === 'bold' ? '-Bold' : ''}.ttf`);

interface FontSubset {
  name: string;
  characterPattern: RegExp;
}

const subsetsByFamily = new Map<FallbackFamily, FontSubset[]>();

/** `unicode.json` maps each subset to a CSS unicode-range, as in `{ "[4]": "U+3000-3003,U+4e00" }`. */
function loadSubsets(family: FallbackFamily): FontSubset[] {
  const rangesBySubset: Record<string, string> = requireModule(
    `@fontsource-variable/noto-sans-${family}/unicode.json`,
  );
  return Object.entries(rangesBySubset).map(([key, ranges]) => ({
    name: key.replace(/[[\]]/g, ''),
    characterPattern: new RegExp(`^[${ranges.replace(/(?:U\+)?([\da-f]+),?/gi, '\\u{$1}')}]`, 'u'),
  }));
}

/**
 * Returns the family's files whose declared range contains the first character of `grapheme`. A CJK family
 * has about 100 files, so a document loads only a part of it.
 */
export function findFallbackFontPaths(family: FallbackFamily, grapheme: string): string[] {
  return subsetsByFamily
    .getOrInsertComputed(family, loadSubsets)
    .filter(({ characterPattern }) => characterPattern.test(grapheme))
    .map(({ name }) =>
      requireModule.resolve(
        `@fontsource-variable/noto-sans-${family}/files/noto-sans-${family}-${name}-wght-normal.woff2`,
      ),
    );
}
