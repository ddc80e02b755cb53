import { expect, it } from 'vitest';
import { createBatcher, Keyring, readSettings } from '../src/index.ts';

it('treats an empty variable as unset, and names an invalid variable in the error', () => {
  expect(readSettings({ CALBUS_PORT: '', CALBUS_ALLOW_NETWORKS: '10.0.0.0/8, fd00::/8' })).toMatchObject({
    CALBUS_PORT: 8420,
    CALBUS_ALLOW_NETWORKS: ['10.0.0.0/8', 'fd00::/8'],
  });
  expect(() => readSettings({ CALBUS_FETCH_SLOTS: 'many' })).toThrow(
    'CALBUS_FETCH_SLOTS: must be an integer, 1 or more.',
  );
});

it('decrypts only values that were encrypted with one of its secrets', () => {
  const ciphertext = new Keyring(['old']).encrypt({ url: 'https://example.com/æ' });
  expect(new Keyring(['new', 'old']).decrypt(ciphertext)).toEqual({ url: 'https://example.com/æ' });
  expect(() => new Keyring(['new']).decrypt(ciphertext)).toThrow('CALBUS_SECRET');
  expect(new Keyring(['new', 'old']).computeDigests('a')[1]).toBe(
    new Keyring(['old']).computeDigests('a')[0],
  );
});

it('batches concurrent calls, and continues after a failed batch', async () => {
  const batches = [];
  const doubleNumber = createBatcher(async (numbers) => {
    batches.push(numbers);
    if (numbers.includes(0)) throw new Error('zero');
    return numbers.map((number) => 2 * number);
  });
  await expect(doubleNumber(0)).rejects.toThrow('zero');
  expect(await Promise.all([doubleNumber(1), doubleNumber(2)])).toEqual([2, 4]);
  expect(batches).toEqual([[0], [1, 2]]);
});
