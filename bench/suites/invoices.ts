import { createGoogleFeed } from '@calbus/testkit';
import {
  type BenchContext,
  createRange,
  getMedian,
  measureMs,
  type ResultRow,
  readClusterMemory,
  roundToThreeDigits,
  runWithCluster,
} from '../measure.ts';

const ENTRY_COUNTS = [10, 300, 3000];
const WARM_RUN_COUNT = 5;
const ENTRIES_PER_DAY = 10;
const ADDRESS = { street: '1 Example St', postalCode: '10115', city: 'Berlin', country: 'DE' };
const SETTINGS = {
  seller: {
    name: 'Example Consulting',
    vatId: 'DE123456789',
    iban: 'DE02120300000000202051',
    address: ADDRESS,
  },
  clients: [
    { name: 'Acme', currency: 'EUR', rates: [{ hourly: '120.00' }], vatRate: '19', address: ADDRESS },
  ],
};
const INVOICE_REQUEST = { client: 'Acme', from: '2025-01-01', to: '2026-01-01', appendix: true };

function createFeed(entryCount: number): string {
  const events = createRange(entryCount).map((index) => {
    const [day, hour] = [1 + Math.floor(index / ENTRIES_PER_DAY), 8 + (index % ENTRIES_PER_DAY)];
    const formatTime = (minute: number): string =>
      new Date(Date.UTC(2025, 0, day, hour, minute)).toISOString().replace('.000', '');
    const summary = `[Acme][Project ${index % 5}] Review of work package ${index}`;
    return { uid: `event-${index}`, start: formatTime(0), end: formatTime(50), summary };
  });
  return createGoogleFeed(events);
}

async function measureInvoices({ cluster, feedServer, driver }: BenchContext, entryCount: number) {
  await driver.addCalendar(feedServer.serveFeed(createFeed(entryCount)).url);
  await driver.requestText('PUT', '/v1/timesheet/settings', SETTINGS);
  const durationsMs: number[] = [];
  for (const _runIndex of createRange(1 + WARM_RUN_COUNT)) {
    let invoicePath = '';
    const durationMs = await measureMs(async () => {
      const { invoice } = await driver.requestJson('POST', '/v1/invoices', INVOICE_REQUEST);
      invoicePath = `/v1/invoices/${invoice.id}`;
      await driver.requestText('GET', `${invoicePath}?format=pdf`);
    });
    durationsMs.push(roundToThreeDigits(durationMs));
    await driver.requestText('POST', `${invoicePath}/credit-note`, {});
  }
  return {
    entries: entryCount,
    'first ms': durationsMs[0] as number,
    'warm median ms': getMedian(durationsMs.slice(1)),
    'warm max ms': Math.max(...durationsMs.slice(1)),
    'gateway peak MB': readClusterMemory(cluster, 'VmHWM')['gateway MB'] as number,
  };
}

/** Times issuing an invoice with its appendix and downloading the PDF. Each size starts on a new gateway. */
export async function runInvoicesSuite(): Promise<ResultRow[]> {
  const rows: ResultRow[] = [];
  for (const entryCount of ENTRY_COUNTS)
    rows.push(await runWithCluster({}, (context) => measureInvoices(context, entryCount)));
  return rows;
}
