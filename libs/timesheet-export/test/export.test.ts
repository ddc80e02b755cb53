import readExcelFile from 'read-excel-file/node';
import { extractText } from 'unpdf';
import { expect, it } from 'vitest';
import { buildTestTimesheet, createAcmeClient, createOccurrence } from '../../timesheet/test/fixtures.ts';
import { exportTimesheet } from '../src/index.ts';

const TITLES = [
  '=1+1',
  'Møde på Ærø',
  'Zażółć gęślą jaźń',
  'Встреча с клиентом',
  'a, "b" <c> & d',
  'constructor',
];
const settings = {
  author: 'Example Consulting',
  timeZone: 'Europe/Copenhagen',
  clients: [createAcmeClient(), { name: 'Rival' }],
};
const occurrences = [
  ...TITLES.map((title, index) =>
    createOccurrence(`[Acme][Site] ${title}`, `03-0${index + 2}T08:00`, '09:30'),
  ),
  createOccurrence('[Acme] Release', '03-20T22:00', '23:00'),
  createOccurrence('[Rival][Takeover] Secret', '03-02T09:00', '10:00'),
  createOccurrence('Dentist', '03-10T09:00', '10:00'),
];
const calendars = [{ id: 'work', name: 'Rival work', lastSuccessAt: null, failing: false }];
const OTHER_CLIENT_DATA_PATTERN = /Rival|Takeover|Secret|Dentist/;

async function exportTestTimesheet(
  format: 'csv' | 'xlsx' | 'pdf',
  client?: string,
  sourceOccurrences = occurrences,
) {
  return exportTimesheet(
    await buildTestTimesheet(sourceOccurrences, settings, { client, calendars }),
    format,
  );
}

async function extractPdfPages(client?: string, sourceOccurrences = occurrences) {
  return (
    await extractText(new Uint8Array((await exportTestTimesheet('pdf', client, sourceOccurrences)).bytes))
  ).text;
}

it('writes a CSV in local time, with formulas in titles escaped', async () => {
  const { bytes, filename } = await exportTestTimesheet('csv', 'Acme');
  const text = Buffer.from(bytes).toString();
  const lines = text.split('\r\n');
  expect(filename).toBe('timesheet-Acme-2026-03-01-2026-03-31.csv');
  expect(lines[0]).toMatch(/^\uFEFFDate,Start,End,Client/);
  expect(lines[1]).toBe("2026-03-02,09:00,10:30,Acme,Site,'=1+1,60,60,1,100.00,100.00,EUR,");
  expect(lines[5]).toContain('"a, ""b"" <c> & d",90,90,1.5,');
  expect(lines[7]).toContain('2026-03-20,23:00,24:00');
  expect(text).not.toMatch(OTHER_CLIENT_DATA_PATTERN);
});

it('writes an XLSX with typed dates and numbers, and titles as text cells', async () => {
  const sheets = await readExcelFile(Buffer.from((await exportTestTimesheet('xlsx', 'Acme')).bytes));
  const [entries, totals] = sheets.map(({ data }) => data);
  expect(entries.slice(1, 7).map((row) => row[5])).toEqual(TITLES);
  expect(entries[2][0]).toEqual(new Date('2026-03-03'));
  expect(entries[2].slice(6, 12)).toEqual([90, 90, 1.5, 100, 150, 'EUR']);
  expect(totals[1].slice(0, 5)).toEqual(['Acme', 9.5, 9.5, 950, 'EUR']);
  expect(JSON.stringify(sheets)).not.toMatch(OTHER_CLIENT_DATA_PATTERN);
});

it('writes a PDF that contains every title and the total', async () => {
  const [page, ...remainingPages] = await extractPdfPages('Acme');
  for (const text of [...TITLES, 'From Example Consulting', '950.00 EUR', '1 March 2026 – 31 March 2026'])
    expect(page).toContain(text);
  expect(page).not.toMatch(OTHER_CLIENT_DATA_PATTERN);
  expect(remainingPages).toEqual([]);
});

it('starts a new page for each client, and repeats the table header', async () => {
  const longTitleOccurrences = Array.from({ length: 20 }, (_, dayIndex) =>
    createOccurrence(`[Acme] ${'Long title '.repeat(12)}`, `03-${dayIndex + 10}T12:00`, '13:00'),
  );
  const pages = await extractPdfPages(undefined, [...occurrences, ...longTitleOccurrences]);
  expect(pages.map((page) => page.match(/Acme|Rival|Unassigned/g)?.at(-1))).toEqual([
    'Acme',
    'Acme',
    'Rival',
    'Unassigned',
  ]);
  for (const page of pages) expect(page).toContain('Description');
});

it('prints a notice if the timesheet is empty', async () => {
  expect(await extractPdfPages('Nobody')).toEqual([
    expect.stringContaining('There is no time in this period.'),
  ]);
});

it('removes path characters from the client name in the filename', async () => {
  expect((await exportTestTimesheet('csv', '../Ærø "A/S"')).filename).toBe(
    'timesheet-Ærø-A-S-2026-03-01-2026-03-31.csv',
  );
});

it('keeps combining marks in the filename', async () => {
  expect((await exportTestTimesheet('csv', 'हिंदी')).filename).toBe(
    'timesheet-हिंदी-2026-03-01-2026-03-31.csv',
  );
});

it('rejects a PDF of more than 100,000 entries', async () => {
  const timesheet = await buildTestTimesheet(occurrences, settings);
  const entries = Array(100_001).fill(timesheet.entries[0]);
  await expect(exportTimesheet({ ...timesheet, entries }, 'pdf')).rejects.toMatchObject({
    code: 'too_many_entries',
  });
});
