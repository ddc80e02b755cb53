import { randomUUID } from 'node:crypto';
import { crc32, deflateSync } from 'node:zlib';
import { Invoice, InvoiceSummary } from '@calbus/protocol';
import { waitUntil } from '@calbus/testkit';
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  AUTUMN,
  cluster,
  createBillingUser,
  createEvent,
  DECEMBER,
  getSuccessBody,
  NOVEMBER,
  OCTOBER,
  runWithBlockedWrites,
} from './billing/billing-user.ts';

const { db } = cluster.database;

const SELLER = {
  name: 'Example Consulting',
  vatId: 'DE123456789',
  email: 'me@example.com',
  iban: 'DE02120300000000202051',
  address: { street: '1 Example St', postalCode: '10115', city: 'Berlin', country: 'DE' },
};
const ACME = {
  name: 'Acme',
  currency: 'EUR',
  rates: [{ hourly: '100.00' }],
  address: { street: '2 Example St', postalCode: '20095', city: 'Hamburg', country: 'DE' },
  vatId: 'DE987654321',
  vatCategory: 'S',
  vatRate: '19',
  paymentDays: 14,
};
/** 200.00, 300.00 and 400.00 in October, November and December. */
const EVENTS = [
  createEvent('october', '10-06T09:00', 2),
  createEvent('november', '11-03T09:00', 3),
  createEvent('december', '12-01T09:00', 4),
];

const getError = ({ status, body }) => `${status} ${body.code}`;
const getInvoiceBody = (response) => Invoice.parse(getSuccessBody(response).invoice);

function createPngImage(): Buffer {
  function createChunk(type: string, data: Buffer): Buffer {
    const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    chunk.writeUInt32BE(data.length);
    chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
    return chunk;
  }
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    createChunk('IHDR', Buffer.from('00000001000000010802000000', 'hex')),
    createChunk('IDAT', deflateSync(Buffer.from([0, 20, 90, 200]))),
    createChunk('IEND', Buffer.alloc(0)),
  ]);
}

async function createInvoicingUser({ client = {}, events = EVENTS, ...settings } = {}) {
  const user = await createBillingUser({ seller: SELLER, clients: [{ ...ACME, ...client }], ...settings });
  const { api } = user;
  const postInvoice = (fields) =>
    api.post('/v1/invoices', { client: 'Acme', issueDate: '2026-01-05', ...fields });
  return {
    ...user,
    ...(await user.addFeed(events)),
    postInvoice,
    addInvoice: async (fields) => getInvoiceBody(await postInvoice(fields)),
    getInvoice: async ({ id }) => getInvoiceBody(await api.get(`/v1/invoices/${id}`)),
    postAction: ({ id }, action, body = {}) => api.post(`/v1/invoices/${id}/${action}`, body),
    downloadFile: ({ id }, format) => api.get(`/v1/invoices/${id}`, { format }),
    listNumbers: async (query = {}) =>
      (await api.listAllItems('/v1/invoices', query)).map(({ number }) => number),
    listLocks: () => api.listAllItems('/v1/timesheet/locks'),
  };
}

describe('issuing', () => {
  test('an invoice takes a number, locks its period, and never changes', async () => {
    const user = await createInvoicingUser();
    const response = await user.postInvoice({ ...OCTOBER, appendix: true });
    const invoice = getInvoiceBody(response);
    expect(response.status).toBe(201);
    expect(invoice).toMatchObject({
      number: '2026-0001',
      status: 'issued',
      locale: 'de-DE',
      dueDate: '2026-01-19',
      lines: [{ quantity: '2', unit: 'hour', price: '100.00', amount: '200.00' }],
      netAmount: '200.00',
      vatAmount: '38.00',
      totalAmount: '238.00',
      dueAmount: '238.00',
    });
    const [lock] = await user.listLocks();
    expect(lock).toMatchObject({ ...OCTOBER, invoiceId: invoice.id, total: { amount: '200.00' } });

    const downloadFiles = () =>
      Promise.all(['pdf', 'cii', 'ubl'].map((format) => user.downloadFile(invoice, format)));
    const files = await downloadFiles();
    expect(files[0].body).toMatch(/^%PDF/);
    expect(files[0].headers.get('content-disposition')).toContain('2026-0001.pdf');
    expect(files[1].body).toMatch(/CrossIndustryInvoice.*2026-0001.*238\.00/s);
    expect(files[2].body).toMatch(/Invoice-2.*2026-0001.*238\.00/s);

    await user.updateSettings((settings) => {
      settings.seller.name = 'Renamed Consulting';
      Object.assign(settings.clients[0], { name: 'Acme Group', vatRate: '7', rates: [{ hourly: '1' }] });
    });
    getSuccessBody(await user.api.put('/v1/invoices/logo', { data: createPngImage().toBase64() }));
    getSuccessBody(await user.api.delete(`/v1/calendars/${user.calendarId}`));
    expect(await user.getInvoice(invoice)).toEqual(invoice);
    expect((await downloadFiles()).map(({ bytes }, index) => bytes.equals(files[index].bytes))).toEqual([
      true,
      true,
      true,
    ]);

    const path = `/v1/invoices/${invoice.id}`;
    const rejectedResponses = [
      await user.postInvoice(OCTOBER),
      await user.postInvoice({ ...AUTUMN, draft: true }),
      await user.api.delete(`/v1/timesheet/locks/${lock.id}`),
      await user.api.delete(path),
      await user.api.put(path, { client: 'Acme', ...NOVEMBER }),
      await user.postAction(invoice, 'issue'),
    ];
    expect(rejectedResponses.map(getError)).toEqual([
      '409 already_locked',
      '409 already_locked',
      '409 lock_invoiced',
      ...Array(3).fill('409 not_a_draft'),
    ]);
  });

  test('a refusal names its cause, and takes no number', async () => {
    const events = [...EVENTS, createEvent('long', '11-10T09:00', 30)];
    const user = await createInvoicingUser({
      events,
      seller: { ...SELLER, name: undefined, iban: 'DE03120300000000202051' },
      client: { vatCategory: 'AE', vatId: undefined, rates: [{ from: NOVEMBER.from, hourly: '100' }] },
    });
    expect(getError(await user.postInvoice({ from: '2025-01-01', to: '2025-02-01' }))).toBe(
      '409 nothing_to_invoice',
    );
    expect(getError(await user.postInvoice({ ...OCTOBER, client: 'Nobody' }))).toBe('409 nothing_to_invoice');
    expect(getError(await user.postInvoice({ from: OCTOBER.to, to: OCTOBER.from }))).toBe(
      '400 invalid_request',
    );
    const incomplete = await user.postInvoice({ ...OCTOBER, acknowledge: true });
    expect(getError(incomplete)).toBe('422 incomplete_invoice');
    expect(incomplete.body.detail).toMatch(/`seller.name`.*`seller.iban`.*`client.vatId`.*`client.rates`/);
    const draft = await user.addInvoice({ ...OCTOBER, draft: true });
    expect(draft).toMatchObject({
      problems: incomplete.body.problems,
      blockingReview: [{ code: 'no_rate' }],
    });
    expect((await user.downloadFile(draft, 'pdf')).body).toMatch(/^%PDF/);

    await user.updateSettings((settings) => {
      settings.seller = SELLER;
      settings.clients[0].vatId = 'FR12345678901';
    });
    const unreviewed = await user.postInvoice(NOVEMBER);
    expect(unreviewed.body).toMatchObject({ code: 'review_required', review: [{ code: 'long_event' }] });
    expect(await user.listLocks()).toEqual([]);
    expect(await user.addInvoice({ ...NOVEMBER, acknowledge: true })).toMatchObject({
      number: '2026-0001',
      vatAmount: '0.00',
      totalAmount: '3300.00',
    });
  });

  test('a period that was locked without an invoice is invoiced as it was locked', async () => {
    const user = await createInvoicingUser();
    const { lock } = getSuccessBody(await user.lockPeriod());
    const { clients } = await user.updateSettings((settings) => {
      settings.clients[0].rates = [{ hourly: '999' }];
    });
    expect(getError(await user.postInvoice(AUTUMN))).toBe('409 already_locked');
    const invoice = await user.addInvoice({ ...OCTOBER, client: clients[0].id });
    expect(invoice).toMatchObject({ client: 'Acme', clientId: clients[0].id, netAmount: '200.00' });
    expect(await user.listLocks()).toEqual([{ ...lock, invoiceId: invoice.id }]);
  });

  test('a period with the locks of two merged clients is refused', async () => {
    const events = [EVENTS[0], createEvent('beta', '10-07T09:00', 1, { summary: '[Beta] Call' })];
    const user = await createInvoicingUser({ events, clients: [ACME, { ...ACME, name: 'Beta' }] });
    for (const client of ['Acme', 'Beta']) getSuccessBody(await user.lockPeriod({ ...OCTOBER, client }));
    await user.updateSettings(({ clients }) => Object.assign(clients[0], { aliases: [clients.pop().name] }));
    expect(getError(await user.postInvoice(OCTOBER))).toBe('409 already_locked');
  });

  test('day rates, a retainer, charges and a discount are billed as the timesheet has them', async () => {
    const user = await createInvoicingUser({
      client: { rates: [{ daily: '960.00' }], discountPercent: '5' },
    });
    const expense = { type: 'expense', client: 'Acme', date: '2025-10-07', title: 'Train', price: '79.90' };
    getSuccessBody(await user.api.post('/v1/timesheet/charges', expense));
    expect(await user.addInvoice(OCTOBER)).toMatchObject({
      lines: [
        { quantity: '0.5', unit: 'day', amount: '480.00' },
        { type: 'discount', quantity: '-1', price: '24.00' },
        { type: 'expense', description: 'Train', amount: '79.90' },
      ],
      netAmount: (await user.getSummary(OCTOBER)).amount,
    });

    await user.updateSettings(({ clients: [client] }) => {
      const retainer = { from: NOVEMBER.from, monthly: '2400.00', includedMinutes: 120 };
      Object.assign(client, { rates: [{ hourly: '130.00' }], retainer, discountPercent: undefined });
    });
    const { lines } = await user.addInvoice(NOVEMBER);
    expect(lines.map(({ type, amount }) => `${type} ${amount}`)).toEqual([
      'retainer 2400.00',
      'included_time 0.00',
      'time 130.00',
    ]);
  });

  test('a currency that EN 16931 cannot express has only a PDF', async () => {
    const user = await createInvoicingUser({ client: { currency: 'KWD' } });
    const invoice = await user.addInvoice(OCTOBER);
    expect(invoice.totalAmount).toBe('238.000');
    expect((await user.downloadFile(invoice, 'pdf')).status).toBe(200);
    expect(getError(await user.downloadFile(invoice, 'ubl'))).toBe('409 xml_unavailable');
  });
});

describe('numbers', () => {
  test('concurrent requests take consecutive numbers, and bill a period once', async () => {
    const user = await createInvoicingUser();
    const postInvoices = async (periods) =>
      (await runWithBlockedWrites(periods.map((period) => () => user.postInvoice(period)))).map(
        ({ status }) => status,
      );
    expect((await postInvoices([OCTOBER, OCTOBER])).sort()).toEqual([201, 409]);
    expect(await postInvoices([NOVEMBER, DECEMBER])).toEqual([201, 201]);
    expect(await user.listNumbers({ limit: 2 })).toEqual(['2026-0003', '2026-0002', '2026-0001']);
  });

  test('a failed transaction leaves no gap, and credit notes and new patterns continue the sequence', async () => {
    const user = await createInvoicingUser({ invoiceNumbering: { first: 41 } });
    const dropConstraint = () =>
      sql`alter table invoice_files drop constraint if exists no_files`.execute(db);
    onTestFinished(dropConstraint);
    await sql`alter table invoice_files add constraint no_files check (false) not valid`.execute(db);
    expect((await user.postInvoice(OCTOBER)).status).toBe(500);
    await dropConstraint();
    expect([await user.listNumbers(), await user.listLocks()]).toEqual([[], []]);

    const setNumbering = (invoiceNumbering) =>
      user.updateSettings((settings) => Object.assign(settings, { invoiceNumbering }));
    const invoice = await user.addInvoice(OCTOBER);
    await setNumbering({ pattern: 'R{YY}{MM}/{N}', first: 900 });
    getSuccessBody(await user.postAction(invoice, 'credit-note', { issueDate: '2026-02-01' }));
    await setNumbering({ restartYearly: true });
    await user.addInvoice({ ...OCTOBER, issueDate: '2027-01-01' });
    await user.addInvoice({ ...NOVEMBER, issueDate: '2026-12-31' });
    expect(await user.listNumbers()).toEqual(['2026-0043', '2027-0001', 'R2602/42', '2026-0041']);
  });

  test('a retry of an interrupted request returns what that request created', async () => {
    const user = await createInvoicingUser();
    async function postTwice(path, body) {
      const key = randomUUID();
      const postWithKey = async () =>
        getSuccessBody(await user.api.request('POST', path, { body, headers: { 'idempotency-key': key } }));
      const reply = await postWithKey();
      // The state after a gateway has crashed between its commit and storing the reply.
      const loseReply = sql`
        update idempotency_keys set sealed_reply = null, lease_expires_at = 'epoch'
        where key = ${key} and sealed_reply is not null`;
      await waitUntil(async () => (await loseReply.execute(db)).numAffectedRows > 0);
      expect(await postWithKey()).toEqual(reply);
      return reply.invoice;
    }
    const charge = { type: 'fixed_fee', client: 'Acme', date: DECEMBER.from, title: 'Setup', price: '500' };
    await postTwice('/v1/timesheet/charges', charge);
    expect((await user.getSummary(DECEMBER)).amount).toBe('900.00');
    await postTwice('/v1/invoices', { client: 'Acme', ...NOVEMBER, draft: true });
    const { id } = await postTwice('/v1/invoices', { client: 'Acme', ...OCTOBER });
    const payment = { date: '2026-01-10', amount: '10' };
    await postTwice(`/v1/invoices/${id}/payments`, payment);
    expect((await postTwice(`/v1/invoices/${id}/payments`, payment)).paidAmount).toBe('20.00');
    await postTwice(`/v1/invoices/${id}/credit-note`, {});
    expect(await user.listNumbers()).toHaveLength(3);
  });
});

describe('drafts', () => {
  test('a draft has no number, lock or XML, and is issued only as it was previewed', async () => {
    const user = await createInvoicingUser();
    const params = { client: 'acme', ...OCTOBER, note: 'Thank you', appendix: true };
    const draft = await user.addInvoice({ ...params, draft: true, issueDate: undefined });
    expect(draft).toMatchObject({ status: 'draft', number: null, dueAmount: '0.00', problems: [] });
    expect((await user.downloadFile(draft, 'pdf')).body).toMatch(/^%PDF/);
    expect(getError(await user.downloadFile(draft, 'cii'))).toBe('409 xml_unavailable');
    expect(getError(await user.postAction(draft, 'credit-note'))).toBe('409 not_an_issued_invoice');
    expect(getError(await user.postAction(draft, 'payments', { date: '2026-01-10', amount: '1' }))).toBe(
      '409 not_an_issued_invoice',
    );

    await user.updateFeed([...EVENTS, createEvent('added', '10-07T09:00', 1)]);
    expect(await user.getInvoice(draft)).toEqual(draft);
    expect((await user.postAction(draft, 'issue')).body).toMatchObject({
      code: 'draft_outdated',
      fields: ['lines', 'netAmount', 'vatAmount', 'totalAmount'],
    });
    getSuccessBody(await user.api.put(`/v1/invoices/${draft.id}`, params));
    await user.updateSettings(({ clients: [client] }) =>
      Object.assign(client, { name: 'Acme Group', aliases: [] }),
    );
    expect((await user.postAction(draft, 'issue')).body.fields).toEqual(['buyer']);
    expect(await user.listLocks()).toEqual([]);

    await user.updateSettings(({ clients: [client] }) => Object.assign(client, { legalName: 'Acme' }));
    // The state of a draft that was calculated on an earlier day.
    await sql`
      update invoices set content = (content::jsonb || '{"issueDate": "2026-01-01", "dueDate": "2026-01-15"}')::json
      where id = ${draft.id}`.execute(db);
    const issueDraft = (expectedTotalAmount) => user.postAction(draft, 'issue', { expectedTotalAmount });
    expect((await issueDraft(draft.totalAmount)).body).toMatchObject({
      code: 'draft_outdated',
      fields: ['totalAmount'],
    });
    const invoice = getInvoiceBody(await issueDraft('357'));
    expect(invoice).toMatchObject({ id: draft.id, status: 'issued', netAmount: '300.00', note: 'Thank you' });
    expect(invoice.issueDate >= draft.issueDate).toBe(true);
    expect(await user.listNumbers()).toEqual([`${invoice.issueDate.slice(0, 4)}-0001`]);
  });

  test('a draft can be previewed with no settings at all', async () => {
    const user = await createInvoicingUser({ seller: undefined, clients: [] });
    const draft = await user.addInvoice({ ...OCTOBER, draft: true });
    expect(draft).toMatchObject({ clientId: null, currency: null, vatCategory: null, lines: [] });
    expect((await user.downloadFile(draft, 'pdf')).body).toMatch(/^%PDF/);
    const { body } = await user.postAction(draft, 'issue', { acknowledge: true });
    expect(body).toMatchObject({ code: 'incomplete_invoice', problems: draft.problems });
    expect(body.detail).toMatch(/`seller.name`.*`client.vatCategory`.*`client.currency`.*`client.rates`/);
  });

  test('a draft can be deleted, also while it is being issued', async () => {
    const user = await createInvoicingUser();
    const draft = await user.addInvoice({ ...OCTOBER, draft: true });
    const responses = await runWithBlockedWrites([
      () => user.api.delete(`/v1/invoices/${draft.id}`),
      () => user.postAction(draft, 'issue'),
    ]);
    expect(responses.map(({ status }) => status)).toEqual([204, 404]);
    expect([await user.listNumbers(), await user.listLocks()]).toEqual([[], []]);
  });
});

describe('corrections', () => {
  test("a credit note reverses an invoice once, with that invoice's VAT, and frees its time", async () => {
    const user = await createInvoicingUser();
    const invoice = await user.addInvoice(OCTOBER);
    await user.updateSettings(({ clients: [client] }) =>
      Object.assign(client, { vatRate: '7', legalName: 'Acme AG' }),
    );
    expect(getError(await user.postAction(invoice, 'credit-note', { issueDate: '2026-01-04' }))).toBe(
      '400 invalid_request',
    );
    const postCreditNote = () => user.postAction(invoice, 'credit-note', { issueDate: '2026-01-06' });
    const [accepted, rejected] = await runWithBlockedWrites([postCreditNote, postCreditNote]);
    const creditNote = getInvoiceBody(accepted);
    expect(rejected.body).toMatchObject({ code: 'already_credited', creditNoteId: creditNote.id });
    expect(creditNote).toMatchObject({
      type: 'credit_note',
      number: '2026-0002',
      buyer: invoice.buyer,
      totalAmount: '-238.00',
      dueAmount: '0.00',
      creditedInvoice: { id: invoice.id, number: '2026-0001' },
    });
    expect((await user.downloadFile(creditNote, 'ubl')).body).toContain('2026-0001');
    expect(await user.getInvoice(invoice)).toMatchObject({
      status: 'credited',
      dueAmount: '0.00',
      overdue: false,
    });
    expect(getError(await user.postAction(creditNote, 'credit-note'))).toBe('409 not_an_issued_invoice');
    expect(await user.listLocks()).toEqual([]);
    expect(await user.addInvoice(OCTOBER)).toMatchObject({ number: '2026-0003', totalAmount: '214.00' });
  });

  test('a credited period is invoiced at other prices only after a review, also for a renamed client', async () => {
    const retainer = { from: OCTOBER.from, monthly: '2400.00', includedMinutes: 1440 };
    const user = await createInvoicingUser({ client: { retainer } });
    getSuccessBody(await user.postAction(await user.addInvoice(OCTOBER), 'credit-note'));
    await user.updateSettings(({ clients }) => Object.assign(clients[0], { name: 'Acme Group' }));
    await user.updateSettings(({ clients }) =>
      Object.assign(clients[0], { aliases: [], retainer: { ...retainer, monthly: '3000.00' } }),
    );
    const params = { ...OCTOBER, client: 'Acme Group' };
    const { body } = await user.postInvoice(params);
    expect(body).toMatchObject({ code: 'review_required', review: [{ code: 'price_changed' }] });
    getSuccessBody(await user.api.put(`/v1/timesheet/review/${body.review[0].id}`, { decision: 'count' }));
    expect((await user.addInvoice(params)).netAmount).toBe('3000.00');
  });

  test('a correction on a day between two invoices is carried into the later one', async () => {
    const user = await createInvoicingUser({ events: [EVENTS[0], EVENTS[2]] });
    await user.addInvoice(OCTOBER);
    await user.updateFeed([createEvent('october', '10-06T09:00', 1), EVENTS[2]]);
    for (const code of ['lock_difference', 'unbilled_item']) {
      expect((await user.postInvoice(DECEMBER)).body).toMatchObject({
        code: 'review_required',
        review: [{ code }],
      });
      await user.decideOpenItems('count', DECEMBER);
    }
    expect((await user.addInvoice(DECEMBER)).netAmount).toBe('300.00');
  });

  test('an edit after billing is carried into the next invoice, even if its total is then negative', async () => {
    const user = await createInvoicingUser({ events: [createEvent('a', '10-06T09:00', 8), EVENTS[1]] });
    await user.addInvoice(OCTOBER);
    await user.updateFeed([createEvent('a', '10-06T09:00', 1), EVENTS[1]]);
    expect(getError(await user.postInvoice(NOVEMBER))).toBe('409 review_required');
    await user.decideOpenItems('count', NOVEMBER);
    const invoice = await user.addInvoice(NOVEMBER);
    expect(invoice).toMatchObject({
      lines: [
        { type: 'time', amount: '300.00' },
        { type: 'correction', description: 'Korrektur 06.10.2025', quantity: '-7', price: '100.00' },
      ],
      dueAmount: '-476.00',
      overdue: false,
    });
    const refund = { date: '2026-01-10', amount: '476', refund: true };
    expect(getInvoiceBody(await user.postAction(invoice, 'payments', refund)).status).toBe('paid');
  });
});

describe('after issuing', () => {
  test('payments settle an invoice, and what was paid on a credited one is owed as a refund', async () => {
    const user = await createInvoicingUser();
    const invoice = await user.addInvoice(OCTOBER);
    const postPayment = (amount, refund = false) =>
      user.postAction(invoice, 'payments', { date: '2026-01-10', amount, refund });
    const addPayment = async (...args) => getInvoiceBody(await postPayment(...args));
    expect((await postPayment('1.001')).body).toMatchObject({ status: 400, issues: [{ path: ['amount'] }] });
    expect(await addPayment('200')).toMatchObject({ status: 'issued', dueAmount: '38.00', overdue: true });
    const repeatedPayment = { date: '2026-01-10', amount: '200', expectedDueAmount: invoice.dueAmount };
    expect((await user.postAction(invoice, 'payments', repeatedPayment)).body).toMatchObject({
      code: 'balance_changed',
      dueAmount: '38.00',
    });
    const overpaid = await addPayment('40');
    expect(overpaid).toMatchObject({
      status: 'paid',
      paidAmount: '240.00',
      dueAmount: '-2.00',
      overdue: false,
    });

    const paymentPath = `/v1/invoices/${invoice.id}/payments/${overpaid.payments[1].id}`;
    expect((await user.api.delete(paymentPath)).status).toBe(204);
    expect(getError(await user.api.delete(paymentPath))).toBe('404 payment_not_found');
    expect(await user.listNumbers({ status: 'overdue' })).toEqual([invoice.number]);

    getSuccessBody(await user.postAction(invoice, 'credit-note'));
    expect((await user.getInvoice(invoice)).dueAmount).toBe('-200.00');
    expect(getError(await postPayment('38'))).toBe('409 payment_not_due');
    expect(getError(await postPayment('200.01', true))).toBe('409 payment_not_due');
    expect(await addPayment('200', true)).toMatchObject({ status: 'credited', dueAmount: '0.00' });
  });

  test('filters, the summary and the register cover a renamed client', async () => {
    const user = await createInvoicingUser();
    const october = await user.addInvoice(OCTOBER);
    await user.addInvoice(NOVEMBER);
    getSuccessBody(await user.postAction(october, 'credit-note', { issueDate: '2026-02-01' }));
    await user.updateSettings(({ clients }) =>
      Object.assign(clients[0], { name: 'Acme Group', vatRate: '7' }),
    );
    await user.addInvoice({ ...DECEMBER, issueDate: '2999-01-01' });
    await user.addInvoice({ ...OCTOBER, draft: true });

    const allNumbers = [null, '2999-0004', '2026-0003', '2026-0002', '2026-0001'];
    for (const client of ['acme group', 'Acme', october.clientId])
      expect(await user.listNumbers({ client })).toEqual(allNumbers);
    for (const [query, expectedNumbers] of [
      [{ client: 'Globex' }, []],
      [{ status: 'draft' }, [null]],
      [{ status: 'credited' }, ['2026-0001']],
      [{ status: 'unpaid' }, ['2999-0004', '2026-0002']],
      [{ status: 'overdue' }, ['2026-0002']],
      [{ number: '2026-0003' }, ['2026-0003']],
      [{ from: '2026-02-01', to: '2999-01-01' }, ['2026-0003']],
    ])
      expect(await user.listNumbers(query), JSON.stringify(query)).toEqual(expectedNumbers);

    const year = { from: '2026-01-01', to: '2027-01-01' };
    const [client, currency] = ['Acme Group', 'EUR'];
    expect(InvoiceSummary.parse(getSuccessBody(await user.api.get('/v1/invoices/summary', year)))).toEqual({
      receivables: [
        { currency, unpaidCount: 2, unpaidAmount: '785.00', overdueCount: 1, overdueAmount: '357.00' },
      ],
      revenue: [
        { month: '2026-01', client, currency, netAmount: '500.00' },
        { month: '2026-02', client, currency, netAmount: '-200.00' },
      ],
      vatTotals: [
        {
          currency,
          vatCategory: 'S',
          vatRate: '19',
          netAmount: '300.00',
          vatAmount: '57.00',
          totalAmount: '357.00',
        },
      ],
    });
    const { body: csv } = await user.api.get('/v1/invoices', { format: 'csv', limit: 1 });
    expect(csv).toMatch(/2026-0001.*2026-0002.*2026-0003.*2999-0004/s);
    expect((await user.api.get('/v1/invoices', { format: 'xlsx' })).body).toMatch(/^PK/);

    await user.updateSettings(({ clients }) => clients.push({ name: 'Acme' }));
    expect(await user.listNumbers({ client: 'Acme' })).toEqual([]);
  });
});

test('the logo is validated, and appears on later documents until it is removed', async () => {
  const user = await createInvoicingUser();
  const setLogo = (bytes) => user.api.put('/v1/invoices/logo', { data: bytes?.toBase64() ?? null });
  const hasImage = async (invoice) =>
    (await user.downloadFile(invoice, 'pdf')).body.includes('/Subtype /Image');
  const image = createPngImage();
  for (const bytes of [Buffer.from('<svg/>'), image.subarray(0, 40), Buffer.alloc(600_000)])
    expect(getError(await setLogo(bytes))).toBe('400 invalid_request');

  const logo = { contentType: 'image/png', data: image.toBase64() };
  expect((await setLogo(image)).body).toEqual({ logo });
  expect((await user.api.get('/v1/invoices/logo')).body).toEqual({ logo });
  const invoice = await user.addInvoice(OCTOBER);
  expect((await setLogo(null)).body).toEqual({ logo: null });
  expect([await hasImage(invoice), await hasImage(await user.addInvoice(NOVEMBER))]).toEqual([true, false]);
});
