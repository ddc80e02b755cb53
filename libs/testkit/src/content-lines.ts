const MAX_LINE_BYTES = 75;

/** Folds each of `lines` and terminates it with CRLF. Omits falsy elements. */
export function formatContentLines(lines: (string | false | undefined)[]): string {
  return lines.map((line) => (line ? `${foldLine(line)}\r\n` : '')).join('');
}

function foldLine(line: string): string {
  if (Buffer.byteLength(line) <= MAX_LINE_BYTES) return line;
  const segments: string[] = [];
  let [startIndex, endIndex, segmentBytes] = [0, 0, 0];
  for (const character of line) {
    const characterBytes = character < '\x80' ? 1 : Buffer.byteLength(character);
    if (segmentBytes + characterBytes > MAX_LINE_BYTES) {
      segments.push(line.slice(startIndex, endIndex));
      [startIndex, segmentBytes] = [endIndex, 1];
    }
    endIndex += character.length;
    segmentBytes += characterBytes;
  }
  return [...segments, line.slice(startIndex)].join('\r\n ');
}

export function escapeText(text: string): string {
  return text.replace(/[\\;,]/g, '\\$&').replaceAll('\n', '\\n');
}

/** Converts `2026-03-02T09:00` to `20260302T090000`. A date remains a date, and a `Z` suffix is preserved. */
export function formatIcalTime(isoTime: string): string {
  return isoTime.replace(/[-:]|\.\d+/g, '').replace(/(T\d{4})(Z?)$/, '$100$2');
}
