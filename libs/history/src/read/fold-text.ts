/** The marks of Latin, Greek, Cyrillic, Hebrew and Arabic. In other scripts, such as kana, a mark changes the letter. */
const ACCENT_PATTERN = /[[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]&&\p{Mn}]/gv;

/** Lower-case characters that have no Unicode decomposition. */
const REPLACEMENTS: Record<string, string> = {
  æ: 'ae',
  ð: 'd',
  đ: 'd',
  ħ: 'h',
  ı: 'i',
  ł: 'l',
  ø: 'o',
  œ: 'oe',
  ß: 'ss',
  þ: 'th',
  ς: 'σ',
  '‘': "'",
  '’': "'",
  '“': '"',
  '”': '"',
};
const REPLACED_PATTERN = new RegExp(`[${Object.keys(REPLACEMENTS).join('')}]`, 'g');

const NON_ASCII_PATTERN = /[\u0080-\uffff]/;

/** Returns `text` in lower case and without accents. */
export function foldText(text: string): string {
  if (!NON_ASCII_PATTERN.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(ACCENT_PATTERN, '')
    .replace(REPLACED_PATTERN, (character) => REPLACEMENTS[character] as string)
    .normalize();
}
