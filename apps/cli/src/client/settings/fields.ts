// The options of `clients set` and `seller set`. This module is loaded at startup, so it imports nothing.

/** An option that sets one key of the settings. An empty value removes the key. */
export interface SettingsField {
  option: string;
  /** The value's placeholder in the help. A field without one is a boolean, which also has a `--no-` option. */
  valueName?: string;
  description: string;
  /** The dot-separated keys that lead to the value. */
  path: string;
  type?: 'integer' | 'amount' | 'hours' | 'firstMonth' | 'lastMonth';
  /** An empty value removes the object that contains the key. */
  removesParent?: true;
}

type FieldRow = [
  flags: string,
  path: string,
  description: string,
  settings?: Pick<SettingsField, 'type' | 'removesParent'>,
];

function createFields(rows: FieldRow[], pathPrefix = ''): SettingsField[] {
  return rows.map(([flags, path, description, settings]) => {
    const [option = '', valueName] = flags.split(' ');
    return { option, valueName, description, path: pathPrefix + path, ...settings };
  });
}

const ADDRESS_ROWS: FieldRow[] = [
  ['street <text>', 'address.street', 'street and number'],
  ['line2 <text>', 'address.line2', 'a second address line'],
  ['postal-code <code>', 'address.postalCode', 'postal code'],
  ['city <name>', 'address.city', 'city'],
  ['region <name>', 'address.region', 'state or province'],
  ['country <code>', 'address.country', 'two letters, such as DE'],
];

/** The paths of this and the next list start at a client. */
export const CLIENT_TERM_FIELDS = createFields([
  ['name <name>', 'name', 'renames the client everywhere'],
  ['currency <code>', 'currency', 'such as EUR'],
  [
    'half-day-hours <hours>',
    'halfDayMinutes',
    'at a day rate, the longest half day; 4 by default',
    { type: 'hours' },
  ],
  [
    'rounding <minutes>',
    'rounding.minutes',
    'round time to multiples of this',
    { type: 'integer', removesParent: true },
  ],
  ['rounding-mode <mode>', 'rounding.mode', 'up, nearest or down'],
  ['rounding-per <unit>', 'rounding.per', 'entry or day'],
  [
    'retainer <amount>',
    'retainer.monthly',
    'due each month, used or not',
    { type: 'amount', removesParent: true },
  ],
  [
    'included-hours <hours>',
    'retainer.includedMinutes',
    'the time that the retainer includes each month',
    { type: 'hours' },
  ],
  [
    'retainer-from <month>',
    'retainer.from',
    "the retainer's first month, such as 2026-01",
    { type: 'firstMonth' },
  ],
  ['retainer-until <month>', 'retainer.to', "the retainer's last month", { type: 'lastMonth' }],
  ['rollover', 'retainer.rollover', "add a month's unused time to the next month"],
  ['discount <percent>', 'discountPercent', 'deducted from everything except expenses'],
]);

export const CLIENT_INVOICE_FIELDS = createFields([
  ['legal-name <name>', 'legalName', 'printed instead of the name'],
  ...ADDRESS_ROWS,
  ['vat-id <id>', 'vatId', 'such as DE987654321'],
  ['email <address>', 'email', 'email address'],
  ['reference <text>', 'reference', "the client's purchase order or buyer reference"],
  [
    'vat-category <code>',
    'vatCategory',
    'S (standard), AE (reverse charge), E (exempt), Z (zero-rated) or O (outside the scope of VAT)',
  ],
  ['vat-rate <percent>', 'vatRate', 'for category S, such as 19'],
  ['vat-note <text>', 'vatNote', 'why no VAT is charged'],
  ['payment-days <count>', 'paymentDays', 'days until an invoice is due; 30 by default', { type: 'integer' }],
  ['locale <tag>', 'locale', 'en, de, fr or es, with an optional region: de-CH'],
  ['appendix', 'appendix', 'append the timesheet to its invoices'],
]);

export const CLIENT_FIELDS = [...CLIENT_TERM_FIELDS, ...CLIENT_INVOICE_FIELDS];

/** The paths start at the settings. */
export const SELLER_FIELDS = [
  ...createFields(
    [
      ['name <name>', 'name', 'your legal name'],
      ...ADDRESS_ROWS,
      ['vat-id <id>', 'vatId', 'such as DE123456789'],
      ['tax-number <number>', 'taxNumber', 'national tax number, required without a VAT ID'],
      ['registration-id <id>', 'registrationId', 'company or trade register number'],
      ['email <address>', 'email', 'email address'],
      ['phone <number>', 'phone', 'phone number'],
      ['iban <iban>', 'iban', 'the account that clients pay to'],
      ['bic <bic>', 'bic', "that account's BIC"],
      ['payment-url <url>', 'paymentUrl', 'a payment page, for the QR code if SEPA does not apply'],
      ['footer <text>', 'footer', 'printed on every invoice'],
    ],
    'seller.',
  ),
  ...createFields(
    [
      ['number-pattern <pattern>', 'pattern', 'of invoice numbers; {YYYY}-{NNNN} by default'],
      ['first-number <number>', 'first', 'the sequence number of your first invoice', { type: 'integer' }],
      ['restart-yearly', 'restartYearly', 'restart the sequence at 1 in each year'],
    ],
    'invoiceNumbering.',
  ),
];
