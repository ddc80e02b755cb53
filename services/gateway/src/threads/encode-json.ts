import { createResponseTooLargeError } from '@calbus/protocol';

const ITEMS_PER_CHUNK = 500;

function* generateJsonChunks(value: object): Generator<string> {
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  yield '{';
  for (const [fieldIndex, [name, field]] of fields.entries()) {
    yield `${fieldIndex > 0 ? ',' : ''}${JSON.stringify(name)}:`;
    if (!Array.isArray(field)) {
      yield JSON.stringify(field);
      continue;
    }
    yield '[';
    for (let start = 0; start < field.length; start += ITEMS_PER_CHUNK) {
      if (start > 0) yield ',';
      yield JSON.stringify(field.slice(start, start + ITEMS_PER_CHUNK)).slice(1, -1);
    }
    yield ']';
  }
  yield '}';
}

/**
 * Returns the JSON of the plain object `value`, or throws above `maxBytes`. Its arrays are encoded in chunks,
 * because V8 aborts the process, and not only the thread, if one string exceeds the thread's free heap.
 */
export function encodeJson(value: object, maxBytes: number): Uint8Array {
  const chunks: Buffer[] = [];
  let byteCount = 0;
  for (const text of generateJsonChunks(value)) {
    const chunk = Buffer.from(text);
    byteCount += chunk.length;
    if (byteCount > maxBytes) throw createResponseTooLargeError();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, byteCount);
}
