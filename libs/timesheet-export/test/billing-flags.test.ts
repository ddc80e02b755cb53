import type { ExportFormat, Timesheet } from '@calbus/protocol';
import readExcelFile from 'read-excel-file/node';
import { extractText } from 'unpdf';
import { describe, expect, it } from 'vitest';
import { ContractState, createWork } from '../../timesheet/test/contract-state.ts';
import {
  buildTestTimesheet,
  createAcmeClient,
  createLock,
  createOccurrence,
  MARCH,
} from '../../timesheet/test/fixtures.ts';
import { formatHoursAndMinutes } from '../src/duration.ts';
import { exportTimesheet } from '../src/index.ts';

const settings = { clients: [createAcmeClient(), { name: 'Rival' }] };
const APRIL = { from: '2026-04-01', to: '2026-05-01' };
const lockedOccurrence = createOccurrence('[Acme] Build', '03-05T09:00', '11:00');

async function exportAsText(timesheet: Timesheet, format: ExportFormat): Promise<string> {
  const bytes = Buffer.from((await exportTimesheet(timesheet, format)).bytes);
  if (format === 'csv') return bytes.toString();
  if (format === 'xlsx') return JSON.stringify(await readExcelFile(bytes));
  return (await extractText(new Uint8Array(bytes))).text.join(' ').replaceAll('\n', ' ');
}

/** Locks March, replaces its occurrence, counts every review item and returns April. */
async function buildAprilAfterEdit(overrides: object): Promise<Timesheet> {
  const request = { ...APRIL, locks: [await createLock('Acme', [lockedOccurrence], settings)] };
  const occurrences = [{ ...lockedOccurrence, ...overrides }];
  const { review } = await buildTestTimesheet(occurrences, settings, request);
  const decisions = new Map(review.map(({ id }) => [id, 'count' as const]));
  return buildTestTimesheet(occurrences, settings, { ...request, decisions });
}

describe.for(['csv', 'xlsx', 'pdf'] as const)('%s', (format) => {
  it('replaces the title of a private entry, and leaves the timesheet unchanged', async () => {
    const occurrence = createOccurrence('[Acme] Dismissal', '03-02T09:00', '10:00', { isPrivate: true });
    const timesheet = await buildTestTimesheet([occurrence], settings);
    const text = await exportAsText(timesheet, format);
    expect(text).toContain('Private');
    expect(text).not.toContain('Dismissal');
    expect(timesheet.entries[0].title).toBe('Dismissal');
  });

  it('replaces the title of a private correction', async () => {
    const text = await exportAsText(
      await buildAprilAfterEdit({ end: '2026-03-05T12:00:00Z', isPrivate: true }),
      format,
    );
    expect(text).toContain('Correction for 5 March 2026: Private');
    expect(text).not.toContain('Build');
  });

  it('writes a negative correction with numeric values', async () => {
    const expectedRow = {
      csv: '2026-04-01,,,Acme,,Correction for 5 March 2026: Build,-90,-90,-1.5,100.00,-150.00,EUR,correction',
      xlsx: 'null,null,"Acme",null,"Correction for 5 March 2026: Build",-90,-90,-1.5,100,-150,"EUR"',
      pdf: '2026-04-01 Correction for 5 March 2026: Build -1:30 -1:30 100.00 -150.00',
    }[format];
    expect(await exportAsText(await buildAprilAfterEdit({ end: '2026-03-05T09:30:00Z' }), format)).toContain(
      expectedRow,
    );
  });

  it.for([
    ['11:00', /already billed in another period/i],
    ['12:00', /partly billed in another period/i],
  ] as const)('explains an already billed entry that ends at %s', async ([endTime, expectedPattern]) => {
    const timesheet = await buildAprilAfterEdit({
      start: '2026-04-07T09:00:00Z',
      end: `2026-04-07T${endTime}:00Z`,
    });
    const text = await exportAsText(timesheet, format);
    // A CSV has no row without minutes.
    if (format === 'csv' && endTime === '11:00') expect(text).not.toContain('Build');
    else expect(text).toMatch(expectedPattern);
  });

  it('omits entries that have no time', async () => {
    const occurrences = [
      lockedOccurrence,
      createOccurrence('[Acme] Reminder', '03-06T09:00', '09:00'),
      createOccurrence('Overlapped', '03-05T09:00', '10:00'),
    ];
    const text = await exportAsText(await buildTestTimesheet(occurrences, settings), format);
    expect(text).toContain('Build');
    expect(text).not.toMatch(/Reminder|Overlapped/);
  });
});

it.for(['xlsx', 'pdf'] as const)('prints a notice in %s only for a blocking review item', async (format) => {
  const calendars = [{ id: 'work', name: 'Rival work', lastSuccessAt: null, failing: false }];
  const timesheet = await buildTestTimesheet([lockedOccurrence], settings, { client: 'Acme', calendars });
  const text = await exportAsText(timesheet, format);
  expect(text.match(/Provisional/g)).toHaveLength(1);
  expect(text).not.toContain('Rival');
  const review = timesheet.review.map((item) => ({ ...item, blocking: false }));
  expect(await exportAsText({ ...timesheet, review }, format)).not.toContain('Provisional');
});

it('escapes a CSV title that looks like a negative number', async () => {
  const timesheet = await buildTestTimesheet(
    [createOccurrence('[Acme] -1.50', '03-02T09:00', '10:00')],
    settings,
  );
  expect(await exportAsText(timesheet, 'csv')).toContain(",'-1.50,");
});

it('formats negative durations', () => {
  expect([-30, -90, -0.5, -0.001].map(formatHoursAndMinutes)).toEqual(['-0:30', '-1:30', '-0:00:30', '0:00']);
});

describe.for(['csv', 'xlsx', 'pdf'] as const)('%s with contract terms', (format) => {
  const retainer = { from: '2026-03-01', monthly: '2400.00', includedMinutes: 60 };

  it('has day rates, included time and charges', async () => {
    const rates = [{ hourly: '100.00' }, { project: 'Audit', daily: '960.00' }];
    const state = new ContractState({ rates, retainer, discountPercent: '10' }, [
      createWork('Support', '03-02T09:00', 90),
      createWork('Visit', '03-03T09:00', 120, 'Audit'),
    ]);
    state.addCharge({ type: 'expense', date: '2026-03-03', title: '=Train', quantity: '2', price: '45.50' });
    const text = await exportAsText(await state.buildTimesheet(MARCH), format);
    const expectedTexts = {
      csv: [
        'Currency,Notes,Billed days,Included minutes,Quantity\r\n',
        'Support,90,90,1.5,100.00,50.00,EUR,,,60,\r\n',
        'Visit,120,120,2,960.00,480.00,EUR,,0.5,,\r\n',
        "'=Train,,,,45.50,91.00,EUR,expense,,,2\r\n",
        'Discount of 10%,,,,-293.00,-293.00,EUR,discount',
      ],
      xlsx: [
        '"Retainer for March 2026",null,null,null,2400,2400',
        '960,480,"EUR",null,0.5',
        '"Acme",3.5,3.5,2728',
      ],
      pdf: [
        'Total 3:30 3:30 2,728.00 EUR',
        'Retainer for March 2026: 1:30 hours in the whole month, of 1:00 included.',
        'Expense: =Train 2 45.50 91.00',
        'Audit: Visit 2:00 2:00 0.5 960.00 480.00',
        'Total 3:30 3:30 1:00 0.5 530.00',
      ],
    }[format];
    for (const expectedText of expectedTexts) expect(text).toContain(expectedText);
  });

  it('has the fee of a month without time', async () => {
    const text = await exportAsText(await new ContractState({ retainer }).buildTimesheet(APRIL), format);
    expect(text).toContain('Retainer for April 2026');
    expect(text).not.toContain('There is no time');
  });
});
