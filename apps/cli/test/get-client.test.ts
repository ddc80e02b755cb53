import { expect, test } from 'vitest';
import { getClient } from '../src/client/settings/get-client.ts';

test('a client is found by ID, then by name, then by alias', () => {
  const clients = [
    { id: 'a1', name: 'Acme', aliases: ['Globex', 'ACM'] },
    { id: 'b2', name: 'Globex' },
    { id: 'c3', name: 'B2' },
  ];
  expect([' acm ', 'GLOBEX', 'b2'].map((text) => getClient({ clients }, text).id)).toEqual([
    'a1',
    'b2',
    'b2',
  ]);
  expect(() => getClient({ clients }, 'Initech')).toThrow('"Initech" is not a listed client');
});
