import { expect, test } from 'vitest';
import { calculateBalance, validatePayment } from '../src/index.ts';

const createState = (totalAmount: string, amounts: string[] = [], creditNoteId: string | null = null) => ({
  content: { number: '1', type: 'invoice', currency: 'EUR', totalAmount },
  payments: amounts.map((amount) => ({ amount })),
  creditNoteId,
});

test.each([
  ['100.00', [], null, 'issued', '100.00'],
  ['100.00', ['99.99'], null, 'issued', '0.01'],
  ['0.30', ['0.10', '0.20'], null, 'paid', '0.00'],
  ['100.00', ['120.00'], null, 'paid', '-20.00'],
  ['0.00', [], null, 'paid', '0.00'],
  ['-50.00', [], null, 'issued', '-50.00'],
  ['-50.00', ['-50.00'], null, 'paid', '0.00'],
  ['100.00', [], 'id', 'credited', '0.00'],
  ['100.00', ['40.00'], 'id', 'credited', '-40.00'],
  ['-50.00', ['-50.00'], 'id', 'credited', '50.00'],
])(
  'a total of %s with payments %j and credit note %s is %s, with %s due',
  (total, amounts, id, status, dueAmount) => {
    expect(calculateBalance(createState(total, amounts, id))).toMatchObject({
      status,
      dueAmount,
      isUnpaid: Number(dueAmount) > 0,
    });
  },
);

test('an amount is stored in the minor unit, and a refund as negative', () => {
  expect(validatePayment(createState('100.00'), '007.5000', false)).toBe('7.50');
  expect(validatePayment(createState('100.00', ['120.00']), '20', true)).toBe('-20.00');
  expect(validatePayment(createState('-50.00', ['-50.00'], 'id'), '50', false)).toBe('50.00');
});

test.each([
  [createState('100.00'), '0.001', false, 'at most 2 decimals'],
  [createState('100.00'), '0.00', false, 'above 0'],
  [createState('100.00', ['120.00']), '20.01', true, 'exceeds the 20.00 EUR'],
  [createState('100.00'), '1', true, 'exceeds the 0.00 EUR'],
  [createState('100.00', [], 'id'), '100', false, 'is credited'],
  [createState('-50.00'), '50', false, 'owes nothing'],
  [createState('100.00', Array(1000).fill('0.01')), '1', false, 'limited to 1000'],
])('invalid payment %# is rejected', (state, amount, isRefund, message) => {
  expect(() => validatePayment(state, amount, isRefund)).toThrow(message);
});
