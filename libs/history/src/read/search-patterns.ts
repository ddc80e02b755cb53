import { foldText } from './fold-text.ts';

// Postgres cannot fold text as `foldText` does, so a pattern lists every character that folds to each of its letters.

const MAX_PATTERN_COUNT = 3;
const MAX_PATTERN_LETTER_COUNT = 10;

/** The last character that has a decomposition. */
const MAX_FOLDED_CODE_POINT = 0x2fa1d;
const UNFOLDED_PATTERN = /[\p{Unassigned}\p{Unified_Ideograph}\p{Co}\p{Cs}가-힣]/u;

/** The characters that `foldText` changes, grouped by their folded text. */
interface FoldTable {
  /** The key of accents is empty. */
  variantsByText: Map<string, string[]>;
  /** The entries of characters that fold to several, such as ß. */
  ligatureEntries: [foldedText: string, characters: string[]][];
}

/** Created on first use, because it takes tens of milliseconds. */
let foldTable: FoldTable | undefined;

function createFoldTable(): FoldTable {
  const variantsByText = new Map<string, string[]>();
  for (let codePoint = 0; codePoint <= MAX_FOLDED_CODE_POINT; codePoint++) {
    const character = String.fromCodePoint(codePoint);
    const foldedText = UNFOLDED_PATTERN.test(character) ? character : foldText(character);
    if (foldedText !== character) variantsByText.getOrInsert(foldedText, []).push(character);
  }
  return { variantsByText, ligatureEntries: [...variantsByText].filter(([text]) => [...text].length > 1) };
}

/** False if JSON escapes `character`, or if an event can spell it with several characters or in another order. */
const isLiteralCharacter = (character: string): boolean =>
  !/["\\\p{Cc}\p{Cs}\p{M}]/u.test(character) && character.normalize('NFD') === character;

function findLongestLiteral(term: string): string[] {
  const literals = Array.from(term, (character) => (isLiteralCharacter(character) ? character : '\0'))
    .join('')
    .split('\0');
  const longest = literals.reduce((a, b) => (b.length > a.length ? b : a));
  return [...longest].slice(0, MAX_PATTERN_LETTER_COUNT);
}

/** Whether `a` contains `b`, or ends with a prefix of it. */
function overlapsStart(a: string, b: string): boolean {
  for (let index = 0; index < a.length; index++)
    if (a[index] === b[0] && b.startsWith(a.slice(index, index + b.length))) return true;
  return false;
}

const toCharacterClass = (characters: string[]): string =>
  `[${characters.join('').replace(/[[\]^-]/g, '\\$&')}]`;

function createPattern(letters: string[]): string {
  foldTable ??= createFoldTable();
  const { variantsByText, ligatureEntries } = foldTable;
  const sequence = letters
    .map((letter) => toCharacterClass([letter, ...(variantsByText.get(letter) ?? [])]))
    .join(`${toCharacterClass(variantsByText.get('') ?? [])}*`);
  // A ligature may be part of a match that `sequence` misses.
  const text = letters.join('');
  const ligatures = ligatureEntries
    .filter(([foldedText]) => overlapsStart(foldedText, text) || overlapsStart(text, foldedText))
    .flatMap(([, characters]) => characters);
  return ligatures.length > 0 ? `${sequence}|${toCharacterClass(ligatures)}` : sequence;
}

/** Returns Postgres regular expressions that all match the JSON of any event that contains the folded `terms`. */
export function createSearchPatterns(terms: string[]): string[] {
  const patterns = terms
    .map(findLongestLiteral)
    .filter((letters) => letters.length > 0)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_PATTERN_COUNT)
    .map(createPattern);
  // Hangul syllables are not literal characters, but they exclude the events that are all ASCII.
  const isNonAscii = terms.some((term) => /[^\p{ASCII}\p{Cs}]/u.test(term));
  return patterns.length === 0 && isNonAscii ? ['[^ -~]'] : patterns;
}
