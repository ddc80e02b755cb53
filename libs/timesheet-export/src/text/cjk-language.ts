export type CjkLanguage = 'zh-Hans' | 'zh-Hant' | 'ja' | 'ko';

/** Each language's standard Han characters, as the lead bytes of GB 2312, Big5 and JIS X 0208. */
const CHARACTER_SETS = [
  { language: 'zh-Hans', encoding: 'gbk', leadBytes: [0xb0, 0xf7], firstTrailByte: 0xa1 },
  { language: 'zh-Hant', encoding: 'big5', leadBytes: [0xa4, 0xf9], firstTrailByte: 0x40 },
  { language: 'ja', encoding: 'euc-jp', leadBytes: [0xb0, 0xf4], firstTrailByte: 0xa1 },
] as const;

const charactersByEncoding = new Map<string, Set<string>>();

function decodeCharacterSet({
  encoding,
  leadBytes,
  firstTrailByte,
}: (typeof CHARACTER_SETS)[number]): Set<string> {
  const bytes: number[] = [];
  for (let leadByte: number = leadBytes[0]; leadByte <= leadBytes[1]; leadByte++) {
    // The space resynchronizes the decoder after an unassigned byte pair.
    for (let trailByte: number = firstTrailByte; trailByte <= 0xfe; trailByte++)
      bytes.push(leadByte, trailByte, 0x20);
  }
  return new Set(new TextDecoder(encoding).decode(Uint8Array.from(bytes)));
}

/**
 * The glyph of a Han character depends on the language, which calendars do not state. Without kana or
 * Hangul, returns the first language whose character set contains every Han character of `text`.
 */
export function detectCjkLanguage(text: string): CjkLanguage {
  if (/[\p{Script=Hiragana}\p{Script=Katakana}]/u.test(text)) return 'ja';
  if (/\p{Script=Hangul}/u.test(text)) return 'ko';
  const hanCharacters = text.match(/\p{Unified_Ideograph}/gu) ?? [];
  const matchingSet = CHARACTER_SETS.find((characterSet) =>
    hanCharacters.every((character) =>
      charactersByEncoding
        .getOrInsertComputed(characterSet.encoding, () => decodeCharacterSet(characterSet))
        .has(character),
    ),
  );
  return matchingSet?.language ?? 'zh-Hans';
}
