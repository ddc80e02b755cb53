import { quoteValue } from '../warnings.ts';
import type { CalendarScope } from './calendar-scope.ts';
import type { CharsetDecoder } from './charset-decoder.ts';
import { type ContentLine, parseContentLine } from './content-line.ts';
import { decodeQuotedPrintable } from './quoted-printable.ts';

/** The unfolded, LF-terminated lines of a component, and the source line number of each. */
export interface Component {
  lineNumber: number;
  bytes: Uint8Array;
  lineNumbers: number[];
  /** If false, the search for them is skipped. */
  mayHaveControlBytes: boolean;
  scope: CalendarScope | undefined;
}

export type WarningHandler = (code: string, message: string, lineNumber: number) => void;

// biome-ignore lint/suspicious/noControlCharactersInRegex: the pattern matches control characters
const CONTROL_CHARACTERS = /[\0-\x08\v\f\x0e-\x1f]/g;

const removeControlCharacters = (text: string): string =>
  text.replace(CONTROL_CHARACTERS, (character) => (character === '\v' || character === '\f' ? ' ' : ''));

/** Applies the ENCODING of `property` to its value. A value that cannot be decoded is kept, with a warning. */
function decodeValue(
  property: ContentLine,
  decoder: CharsetDecoder,
  warn: WarningHandler,
  lineNumber: number,
): void {
  const { name, value, parameters } = property;
  const { ENCODING: encoding = '', CHARSET: charset = decoder.charset.replace(/^utf-16.*/, 'utf-8') } =
    parameters;
  if (/^[78]BIT$/i.test(encoding) || parameters.VALUE?.toUpperCase() === 'BINARY') return;
  if (encoding.toUpperCase() !== 'QUOTED-PRINTABLE') {
    warn(
      'bad_value',
      `${name} has the unsupported ENCODING ${quoteValue(encoding)}, and was not decoded.`,
      lineNumber,
    );
    return;
  }
  const text = decodeQuotedPrintable(value, charset);
  if (text !== undefined) property.value = removeControlCharacters(text);
  else
    warn(
      'bad_encoding',
      `The quoted-printable ${name} is not ${quoteValue(charset)}, and was not decoded.`,
      lineNumber,
    );
}

/** Decodes a component and calls `onProperty` for each content line. A malformed line produces a warning. */
export function parseProperties(
  { bytes, lineNumbers, mayHaveControlBytes }: Component,
  decoder: CharsetDecoder,
  warn: WarningHandler,
  onProperty: (property: ContentLine, lineNumber: number) => void,
): void {
  let text = decoder.decode(bytes);
  const getLineNumberAt = (index: number) =>
    lineNumbers[text.slice(0, index).split('\n').length - 1] as number;

  const replacementIndex = text.indexOf('\uFFFD');
  if (replacementIndex >= 0 && !decoder.isValidEncoding(bytes)) {
    const message = `Some bytes are not ${decoder.charset}. Set charset to the file's encoding, such as windows-1252.`;
    warn('bad_encoding', message, getLineNumberAt(replacementIndex));
  }
  const controlIndex = mayHaveControlBytes ? text.search(CONTROL_CHARACTERS) : -1;
  if (controlIndex >= 0) {
    warn('control_character', 'Control characters were removed.', getLineNumberAt(controlIndex));
    text = removeControlCharacters(text);
  }

  let start = 0;
  let colonIndex = text.indexOf(':');
  for (const lineNumber of lineNumbers) {
    const end = text.indexOf('\n', start);
    if (end < 0) break;
    // The index is reused by lines without a colon, which would otherwise each search the rest of the text.
    if (colonIndex >= 0 && colonIndex < start) colonIndex = text.indexOf(':', start);
    const property =
      colonIndex >= 0 && colonIndex < end ? parseContentLine(text, start, colonIndex, end) : undefined;
    const lineStart = start;
    start = end + 1;
    if (property?.parameters.ENCODING) decodeValue(property, decoder, warn, lineNumber);
    if (property) onProperty(property, lineNumber);
    else if (text.slice(lineStart, end).trim())
      warn('bad_line', 'This line is not a property, and was skipped.', lineNumber);
  }
}

export function warnInvalidValue(
  warn: WarningHandler,
  name: string,
  value: string,
  lineNumber: number,
): void {
  warn('bad_value', `${name} has the invalid value ${quoteValue(value)}, which was skipped.`, lineNumber);
}
