import { expect, test } from 'vitest';
import { encodeJson } from '../src/threads/encode-json.ts';

test.each([0, 1, 500, 501, 1500])('encodeJson equals JSON.stringify with %i items', (length) => {
  const items = Array.from({ length }, (_, index) => ({ index, title: 'Møde "1"' }));
  const value = { omitted: undefined, items, next: null, 'a"b': { nested: [1] }, sparse: [undefined] };
  const expectedBytes = Buffer.from(JSON.stringify(value));
  expect(encodeJson(value, expectedBytes.length)).toEqual(expectedBytes);
  expect(() => encodeJson(value, expectedBytes.length - 1)).toThrow('too large to build');
});
