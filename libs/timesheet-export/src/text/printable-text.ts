/** Bounds the layout cost of one text. */
const DEFAULT_MAX_CHARACTERS = 600;

/** U+200D is removed only after an emoji, because it controls shaping in Arabic and Devanagari. */
const EMOJI_PATTERN = /(?:\p{Emoji_Presentation}|[\u{1F300}-\u{1FAFF}]|\uFE0F|\u20E3)\u200D?/gu;

/** Truncates `text`, collapses whitespace and removes emoji, most of which have no glyph in any font. */
export function toPrintableText(text: string, maxCharacters = DEFAULT_MAX_CHARACTERS): string {
  const truncatedText =
    text.length > maxCharacters ? `${text.slice(0, maxCharacters).replace(/\p{Cs}$/u, '')}…` : text;
  return (
    truncatedText
      // The CJK fonts have precomposed Hangul syllables and kana, but not their components.
      .normalize('NFC')
      .replace(EMOJI_PATTERN, '')
      .replace(/[\s\p{Cc}]+/gu, ' ')
      // Trims the parts that `isolateText` wrapped.
      .replace(/(?<=\u2068) | (?=\u2069)/g, '')
      .trim()
  );
}
