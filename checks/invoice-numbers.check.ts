import { randomUUID } from 'node:crypto';
import { ApiClient, startCluster, waitUntil } from '@calbus/testkit';
import { sql } from 'kysely';
import pLimit from 'p-limit';
import { afterAll, expect, test } from 'vitest';

const DAY_COUNT = 60;
const CONCURRENCY = 16;
const KILL_COUNT = 8;
const RETRY_TIMEOUT_MS = 120_000;

const cluster = await startCluster({ gateways: 2, env: { CALBUS_RATE_LIMIT: 1_000_000 } });
afterAll(() => cluster.stop());
const { db } = cluster.database;

const formatDay = (dayIndex: number): string =>
  new Date(Date.UTC(2025, 0, 1 + dayIndex)).toISOString().slice(0, 10);

/** Whether a transaction has written a lock and not yet committed, as it has while it renders an invoice. */
async function isInvoiceUncommitted(): Promise<boolean> {
  const { rows } = await sql`
    select from pg_locks
    where relation = 'timesheet_locks'::regclass and mode = 'RowExclusiveLock'
      and database = (select oid from pg_database where datname = current_database())`.execute(db);
  return rows.length > 0;
}

test('numbers have no gaps or repeats while two gateways issue concurrently and are killed', async () => {
  const { token } = await cluster.api.createUserClient();
  const apis = cluster.gateways.map(({ url }) => new ApiClient(url, token));
  const address = { street: '1 Example St', postalCode: '10115', city: 'Berlin', country: 'DE' };
  await apis[0].put('/v1/timesheet/settings', {
    seller: { name: 'Example Consulting', vatId: 'DE123456789', address },
    invoiceNumbering: { pattern: 'INV-{N}' },
    clients: [{ name: 'Acme', currency: 'EUR', rates: [{ hourly: '100.00' }], vatRate: '19', address }],
  });
  const dayIndexes = Array.from({ length: DAY_COUNT }, (_, index) => index);
  for (const dayIndex of dayIndexes)
    await apis[0].post('/v1/timesheet/entries', { date: formatDay(dayIndex), minutes: 60, client: 'Acme' });

  let [attemptCount, interruptedCount] = [0, 0];
  /** Alternates between the gateways, with one idempotency key, until the request has a final response. */
  async function postUntilAnswered(path: string, body: object) {
    const options = { body, headers: { 'idempotency-key': randomUUID() } };
    async function sendAttempt() {
      const response = await apis[attemptCount++ % 2].request('POST', path, options).catch(({ cause }) => {
        if (cause?.code !== 'ECONNREFUSED') interruptedCount++;
      });
      return response?.headers.has('retry-after') ? undefined : response;
    }
    const response = await waitUntil(sendAttempt, { timeoutMs: RETRY_TIMEOUT_MS });
    expect(response.status, String(response.bytes)).toBe(201);
    return response.body.invoice;
  }

  const acknowledgedDocuments = [];
  /** Every fourth invoice is credited and issued again. */
  async function billDay(dayIndex: number) {
    const body = { client: 'Acme', from: formatDay(dayIndex), to: formatDay(dayIndex + 1) };
    const documents = [await postUntilAnswered('/v1/invoices', body)];
    if (dayIndex % 4 === 0) {
      documents.push(await postUntilAnswered(`/v1/invoices/${documents[0].id}/credit-note`, {}));
      documents.push(await postUntilAnswered('/v1/invoices', body));
    }
    await postUntilAnswered(`/v1/invoices/${documents.at(-1).id}/payments`, { date: body.to, amount: '119' });
    acknowledgedDocuments.push(...documents);
  }

  let isBillingDone = false;
  let killCount = 0;
  async function killGateways() {
    for (; killCount < KILL_COUNT; killCount++) {
      await waitUntil(async () => isBillingDone || (await isInvoiceUncommitted()), {
        timeoutMs: RETRY_TIMEOUT_MS,
      });
      if (isBillingDone) return;
      await cluster.gateways[killCount % 2].restart();
    }
  }
  const billing = pLimit(CONCURRENCY)
    .map(dayIndexes, billDay)
    .finally(() => {
      isBillingDone = true;
    });
  await Promise.all([billing, killGateways()]);
  console.log(
    `${acknowledgedDocuments.length} documents, ${killCount} kills, ${interruptedCount} interrupted requests`,
  );
  expect(interruptedCount).toBeGreaterThan(0);

  const documents = (await apis[0].listAllItems('/v1/invoices')).reverse();
  const expectedNumbers = Array.from({ length: DAY_COUNT * 1.5 }, (_, index) => `INV-${index + 1}`);
  expect(documents.map(({ number }) => number)).toEqual(expectedNumbers);
  const getNumbersById = (items) => new Map(items.map(({ id, number }) => [id, number]));
  expect(getNumbersById(acknowledgedDocuments)).toEqual(getNumbersById(documents));
  for (const { id, number } of documents)
    expect((await apis[1].get(`/v1/invoices/${id}`, { format: 'ubl' })).body).toContain(`>${number}<`);

  const paidInvoices = documents.filter(({ status }) => status === 'paid');
  expect(paidInvoices.map(({ paidAmount }) => paidAmount)).toEqual(Array(DAY_COUNT).fill('119.00'));
  const locks = await apis[0].listAllItems('/v1/timesheet/locks');
  expect(locks.map(({ invoiceId }) => invoiceId).sort()).toEqual(paidInvoices.map(({ id }) => id).sort());
});
