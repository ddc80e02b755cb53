import { type LineHeader, type PropertyParameters, parseHeader } from './line-header.ts';

/** One unfolded `NAME;PARAMETER=value:value` line, with the names in upper case. */
export interface ContentLine {
  name: string;
  /** Shared between lines. */
  parameters: PropertyParameters;
  value: string;
}

/** The only properties whose trailing spaces are significant. */
const UNTRIMMED_PROPERTIES = /^(UID|SUMMARY|DESCRIPTION|LOCATION)$/;
const UNCLOSED_QUOTE = /[=,]"[^"]*$/;

const MAX_RECENT_HEADER_LENGTH = 31;
const MAX_CACHED_HEADERS = 2000;
const MAX_CACHED_HEADER_LENGTH = 300;
/** A feed repeats a few headers, even those of attendees, and parsing them would dominate the cost of an event. */
const headerCache = new Map<string, LineHeader>();
/** The last short header of each length and first letter. Most lines match it, which saves hashing their header. */
const recentHeaders = new Array<LineHeader | undefined>((MAX_RECENT_HEADER_LENGTH + 1) * 32).fill(undefined);

/**
 * Parses `text` from index `from` to the LF at `end`. `colonIndex` is that of the line's first colon. Returns
 * undefined if that is not a content line.
 */
export function parseContentLine(
  text: string,
  from: number,
  colonIndex: number,
  end: number,
): ContentLine | undefined {
  const header = getCachedHeader(text.slice(from, colonIndex)) ?? parseHeader(text.slice(from, end));
  if (!header) return undefined;
  const { name, parameters } = header;
  const value = text.slice(from + header.text.length + 1, end);
  const isTrimUnnecessary = text.charCodeAt(end - 1) > 32 || UNTRIMMED_PROPERTIES.test(name);
  return { name, parameters, value: isTrimUnnecessary ? value : value.trimEnd() };
}

/** Returns undefined if `headerText` is too long to cache, or if the colon after it may be quoted. */
function getCachedHeader(headerText: string): LineHeader | undefined {
  const { length } = headerText;
  if (length > MAX_CACHED_HEADER_LENGTH) return undefined;
  const recentIndex = length * 32 + (headerText.charCodeAt(0) & 31);
  const isShort = length <= MAX_RECENT_HEADER_LENGTH;
  const recentHeader = isShort ? recentHeaders[recentIndex] : undefined;
  if (recentHeader?.text === headerText) return recentHeader;

  let header = headerCache.get(headerText);
  if (!header && !UNCLOSED_QUOTE.test(headerText)) {
    // A copy, because a slice would retain the event's whole text.
    header = parseHeader(Buffer.from(`${headerText}:`).toString());
    if (headerCache.size === MAX_CACHED_HEADERS) headerCache.clear();
    if (header) headerCache.set(header.text, header);
  }
  if (isShort) recentHeaders[recentIndex] = header;
  return header;
}
