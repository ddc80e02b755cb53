import { CalbusError } from '@calbus/client';
import { Seller, TimesheetClient } from '@calbus/protocol';
import { expect, test } from 'vitest';
import { formatProblemLines } from '../src/client/invoices/invoice-problems.ts';
import { applyFieldEdits, parseFieldEdits, replaceRate } from '../src/client/settings/field-edits.ts';
import { CLIENT_FIELDS, SELLER_FIELDS } from '../src/client/settings/fields.ts';
import { updateSettings } from '../src/client/settings/update-settings.ts';

const editClient = (client, options) => applyFieldEdits(client, parseFieldEdits(CLIENT_FIELDS, options));

test('every key of a client and of the seller has an option', () => {
  const getKeys = (fields, depth) => new Set(fields.map(({ path }) => path.split('.')[depth]));
  expect(new Set(Object.keys(TimesheetClient.shape)).difference(getKeys(CLIENT_FIELDS, 0))).toEqual(
    new Set(['id', 'aliases', 'rates']),
  );
  expect(new Set(Object.keys(Seller.shape)).difference(getKeys(SELLER_FIELDS, 1))).toEqual(new Set());
});

test('options set nested keys, keep the others, and remove keys with an empty value', () => {
  const client = { name: 'Acme', email: 'ap@acme.example', address: { city: 'Hamburg' } };
  const retainerOptions = {
    retainer: '2400',
    includedHours: '7.5',
    retainerFrom: '2026-01',
    retainerUntil: '2026-12',
  };
  const editedClient = editClient(client, {
    ...retainerOptions,
    postalCode: '20095',
    email: '',
    rollover: false,
  });
  expect(editedClient).toEqual({
    name: 'Acme',
    address: { city: 'Hamburg', postalCode: '20095' },
    retainer: {
      monthly: '2400',
      includedMinutes: 450,
      from: '2026-01-01',
      to: '2027-01-01',
      rollover: false,
    },
  });
  expect(editClient(editedClient, { retainer: '', city: '', postalCode: '' })).toEqual({ name: 'Acme' });
  expect(() => editClient(client, { retainer: '2.400' })).toThrow('--retainer "2.400" is ambiguous');
  expect(() => editClient(client, { paymentDays: '1.5' })).toThrow('--payment-days must be a whole number');
});

test('a rate replaces only the one with its project and start date', () => {
  const rates = [
    { hourly: '100' },
    { hourly: '110', from: '2026-07-01' },
    { hourly: '140', project: 'Audit' },
  ];
  expect(replaceRate(rates, { daily: '900', project: 'audit' })).toEqual(
    rates.with(2, { daily: '900', project: 'audit' }),
  );
  expect(replaceRate(rates, { hourly: '', from: '2026-07-01' })).toEqual(rates.toSpliced(1, 1));
  expect(() => replaceRate(rates, { hourly: '', project: 'Site' })).toThrow('no rate to remove');
});

test('an edit is repeated on top of a concurrent write', async () => {
  let stored = { etag: '1' };
  const client = {
    getTimesheetSettings: async () => stored,
    async setTimesheetSettings({ ifMatch, ...settings }) {
      stored = { author: 'Concurrent', etag: '2' };
      if (ifMatch !== stored.etag) throw new CalbusError(412, 'precondition_failed', 'Changed.');
      return settings;
    },
  };
  const savedSettings = await updateSettings(client, (settings) => ({ ...settings, allDayHours: 8 }), String);
  expect(savedSettings).toMatchObject({ author: 'Concurrent', allDayHours: 8 });
});

test('missing invoice fields are listed with the commands that set them', () => {
  const problems = ['seller.address.city', 'client.rates', 'client.vatId'].map((field) => ({
    field,
    message: 'is required',
  }));
  expect(formatProblemLines(problems, "O'Example Ltd").slice(-2)).toEqual([
    '  calbus seller set --city NAME',
    "  calbus clients set 'O'\\''Example Ltd' --hourly AMOUNT --vat-id ID",
  ]);
});
