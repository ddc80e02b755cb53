// Imports nothing, so that the web app can preview a rule without bundling the schemas.

/** Normalizes names and titles for comparison, so that "ACME" and "Acme" are the same client. */
export function foldCase(text: string): string {
  return text.normalize('NFKC').toLowerCase();
}

/** Scripts without spaces between words have no boundary to require. */
const WORD_CHARACTER = String.raw`[[\p{L}\p{N}\p{M}]--[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Thai}\p{scx=Hangul}]]`;
const WORD_BOUNDARY_PATTERN = new RegExp(`(?<!${WORD_CHARACTER})|(?!${WORD_CHARACTER})`, 'vy');

function isWordBoundary(text: string, index: number): boolean {
  WORD_BOUNDARY_PATTERN.lastIndex = index;
  return WORD_BOUNDARY_PATTERN.test(text);
}

/** Both arguments must be case-folded. */
export function containsWords(text: string, words: string): boolean {
  if (words === '') return false;
  for (let index = text.indexOf(words); index >= 0; index = text.indexOf(words, index + 1))
    if (isWordBoundary(text, index) && isWordBoundary(text, index + words.length)) return true;
  return false;
}
