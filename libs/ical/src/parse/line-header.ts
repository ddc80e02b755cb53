import { unescapeText } from './unescape-text.ts';

/** The part of a content line before the colon that precedes its value. The names are in upper case. */
export interface LineHeader {
  text: string;
  name: string;
  parameters: PropertyParameters;
}

const PARAMETER_NAMES = [
  'TZID',
  'VALUE',
  'CN',
  'PARTSTAT',
  'ROLE',
  'EMAIL',
  'RANGE',
  'ENCODING',
  'CHARSET',
  'LABEL',
] as const;
type ParameterName = (typeof PARAMETER_NAMES)[number];

/** The supported parameters. All others are discarded. */
export type PropertyParameters = Readonly<Partial<Record<ParameterName, string>>>;

/** Has every key, so that reading a parameter stays monomorphic. */
const NO_PARAMETERS: PropertyParameters = Object.fromEntries(
  PARAMETER_NAMES.map((name) => [name, undefined]),
);
const PROPERTY_NAME = /^([\w-]+) */;
const PARAMETER_START = /; *([\w-]*) *(=?)/y;
const VALUE_PART = /(?:"[^"\n]*")?[^,;:\n]*/y;

/** Returns undefined if `line` is not a content line. */
export function parseHeader(line: string): LineHeader | undefined {
  const [nameText, name] = PROPERTY_NAME.exec(line) ?? [];
  if (!nameText || !name) return undefined;
  const parameters = { ...NO_PARAMETERS };
  let index = nameText.length;
  while (line[index] === ';') {
    PARAMETER_START.lastIndex = index;
    const [, parameterName = '', equalsSign] = PARAMETER_START.exec(line) ?? [];
    const [parameterStart, valueStart] = [index + 1, PARAMETER_START.lastIndex];
    index = findParameterEnd(line, valueStart);
    const upperCaseName = parameterName.toUpperCase();
    if (equalsSign) {
      const key = PARAMETER_NAMES.find((supportedName) => supportedName === upperCaseName);
      if (key) parameters[key] = parseParameterValue(line.slice(valueStart, index));
    }
    // Some exporters omit `TZID=`, and vCalendar 1.0 allows omitting `ENCODING=`.
    else if (line[valueStart] === '/') parameters.TZID ??= line.slice(parameterStart, index).trim();
    else if (upperCaseName === 'QUOTED-PRINTABLE') parameters.ENCODING ??= upperCaseName;
  }
  return line[index] === ':'
    ? { name: internString(name.toUpperCase()), parameters, text: line.slice(0, index) }
    : undefined;
}

/** V8 interns property keys, and compares interned strings by address, as a `switch` on a name then does. */
const internString = (text: string): string => Object.keys({ [text]: true })[0] as string;

function findParameterEnd(text: string, from: number): number {
  for (let index = from; ; index++) {
    VALUE_PART.lastIndex = index;
    VALUE_PART.test(text);
    index = VALUE_PART.lastIndex;
    // Parameters have no backslash escapes, but some producers escape them as they do text.
    if (text[index] !== ',' && !(text[index] === ';' && text[index - 1] === '\\')) return index;
  }
}

function parseParameterValue(rawValue: string): string {
  const text = unescapeText(
    rawValue[0] === '"' && rawValue.endsWith('"') ? rawValue.slice(1, -1) : rawValue,
  ).trim();
  // RFC 6868.
  return text.includes('^')
    ? text.replace(/\^([n'^])/g, (_, code) => (code === 'n' ? '\n' : code === "'" ? '"' : '^'))
    : text;
}
