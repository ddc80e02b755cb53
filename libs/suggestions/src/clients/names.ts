import { foldCase } from '@calbus/protocol';

/** Returns a key that is equal for "Müller-Bau", "Mueller Bau" and the label of muellerbau.de. */
export function toNameKey(name: string): string {
  return foldCase(name)
    .normalize('NFD')
    .replace(/[^\p{L}\p{N}\u3099\u309a]/gu, '')
    .replaceAll('ß', 'ss')
    .replace(/([aou])e/g, '$1');
}

/**
 * Labels and calendar names that co-occurrence cannot tell from a client who sends no invitations. They only
 * prevent a new client from being proposed under that name.
 */
const GENERIC_NAME_KEYS = new Set(
  `work job office business calendar personal private home family holiday holidays birthdays travel admin adm
  administration internal int sales marketing training learning focus todo meeting meetings call calls
  arbeit büro kalender privat persönlich familie urlaub intern verwaltung buchhaltung akquise termin termine
  travail calendrier perso personnel privé famille interne réunion appel trabajo calendario privado familia interno
  reunión llamada 仕事 予定表 個人 私用 家族 社内 事務 会議 プライベート`
    .split(/\s+/)
    .map(toNameKey),
);

export const isGenericName = (name: string): boolean => GENERIC_NAME_KEYS.has(toNameKey(name));

const COLOR_NAME_KEYS = new Set(
  `red orange yellow green blue purple pink brown gray grey black white rot gelb grün blau lila rosa braun grau
  rouge jaune vert verte bleu bleue violet violette rose roja rojo naranja amarilla amarillo verde azul morada morado
  赤 オレンジ 黄 緑 青 紫`
    .split(/\s+/)
    .map(toNameKey),
);

/** Calendar applications name their default categories after colors. */
export const isColorName = (name: string): boolean => COLOR_NAME_KEYS.has(toNameKey(name));

export const isFirstWord = (text: string, name: string): boolean =>
  toNameKey(text) === toNameKey(name.split(' ')[0] ?? '');

export const isLowerCase = (text: string): boolean => /\p{Ll}/u.test(text) && !/\p{Lu}/u.test(text);

/** The predicate takes a name's key, so that a caller with many names normalizes each once. */
export function createAbbreviationPredicate(text: string): (nameKey: string) => boolean {
  const key = toNameKey(text);
  const isUpperCase = text === text.toUpperCase();
  return (nameKey) => {
    if (key.length < 2 || key.length >= nameKey.length) return false;
    if (nameKey.startsWith(key) || (key.length > 3 && nameKey.endsWith(key))) return true;
    if (!isUpperCase || key[0] !== nameKey[0]) return false;
    let nameIndex = 0;
    return [...key].every((letter) => {
      nameIndex = nameKey.indexOf(letter, nameIndex) + 1;
      return nameIndex > 0;
    });
  };
}

/** True if `text` is the start or end of `name`, or capitals that `name` has in order, as "GLX" for Globex. */
export const isAbbreviation = (text: string, name: string): boolean =>
  createAbbreviationPredicate(text)(toNameKey(name));

export const formatDomainLabel = (label: string): string =>
  label.replaceAll('-', ' ').replace(/(?<!\S)\p{Ll}/gu, (letter) => letter.toUpperCase());
