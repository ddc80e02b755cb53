import bidiModule, { type Bidi } from 'bidi-js';

/** Matches the right-to-left blocks of the Basic Multilingual Plane, and the controls RLM, RLE, RLO and RLI. */
const RIGHT_TO_LEFT_PATTERN = /[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC\u200F\u202B\u202E\u2067]/;
const BIDI_CONTROL_PATTERN = /\p{Bidi_Control}/gu;

// The package declares a default export, but its CommonJS build exports the factory itself.
const createBidi = bidiModule as unknown as () => Bidi;
let bidi: Bidi | undefined;
const getBidi = () => (bidi ??= createBidi());

/** Wraps `text` in FSI and PDI, so that it has its own direction and cannot reorder the surrounding text. */
export const isolateText = (text: string): string => `\u2068${text.replace(/[\u2066-\u2069]/g, '')}\u2069`;

export interface BidiParagraph {
  /** The text in logical order, without bidi controls. */
  text: string;
  /** The UAX #9 embedding level of each code unit of `text`; odd is right-to-left. Null if all are 0. */
  levels: number[] | null;
  isRightToLeft: boolean;
}

/** The first strong character outside an isolate determines the paragraph's direction. */
export function resolveBidiLevels(sourceText: string): BidiParagraph {
  const text = sourceText.replace(BIDI_CONTROL_PATTERN, '');
  if (!RIGHT_TO_LEFT_PATTERN.test(sourceText)) return { text, levels: null, isRightToLeft: false };
  const { levels, paragraphs } = getBidi().getEmbeddingLevels(sourceText);
  const controlIndexes = new Set(sourceText.matchAll(BIDI_CONTROL_PATTERN).map(({ index }) => index));
  return {
    text,
    levels: [...levels].filter((_, index) => !controlIndexes.has(index)),
    isRightToLeft: paragraphs[0]?.level === 1,
  };
}

export const isRightToLeftLevel = (level: number): boolean => level % 2 === 1;

/** Replaces "(" with ")" and so on, as UAX #9 rule L4 requires in a right-to-left run. */
export const mirrorCharacters = (text: string): string =>
  text.replace(/\p{Bidi_Mirrored}/gu, (character) => getBidi().getMirroredCharacter(character) ?? character);

/** Returns the runs of one line in left-to-right order (UAX #9 rule L2). `runs` is in logical order. */
export function toVisualOrder<Run extends { level: number }>(runs: Run[]): Run[] {
  if (runs.every(({ level }) => level === 0)) return runs;
  // Each run is passed as one letter, so that the library reorders runs instead of characters.
  const embedding = {
    levels: Uint8Array.from(runs, ({ level }) => level),
    paragraphs: [{ start: 0, end: runs.length - 1, level: 0 }],
  };
  return getBidi()
    .getReorderedIndices('x'.repeat(runs.length), embedding)
    .map((index) => runs[index] as Run);
}
