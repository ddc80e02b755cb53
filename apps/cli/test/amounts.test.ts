import { parseAmount, toAmountInput } from '@calbus/protocol/parse-amount';
import { expect, test } from 'vitest';
import { parseAmountArgument } from '../src/client/amounts.ts';

test('an amount has a decimal point or comma, and three decimals only in a currency that has them', () => {
  const texts = ['1.200', '1,200', '1.200,50', '-5', '12,5', ' 1200 '];
  expect(texts.map((text) => parseAmount(text, 'EUR'))).toEqual([null, null, null, null, '12.5', '1200']);
  expect(parseAmount('1.200', 'KWD')).toBe('1.200');
  expect(parseAmount(toAmountInput('95.125'))).toBe('95.1250');
});

test('the error for an ambiguous argument has both readings', () => {
  expect(() => parseAmountArgument('--daily', '1,250')).toThrow(
    '--daily "1,250" is ambiguous. Write 1250 or 1.25.',
  );
  expect(() => parseAmountArgument('--hourly', '95.125')).toThrow('Write 95125 or 95.1250.');
  expect(() => parseAmountArgument('The price', '')).toThrow('The price must be a number');
});
