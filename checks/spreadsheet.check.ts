// Opens an XLSX export in LibreOffice Calc. Requires soffice on PATH.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createGoogleFeed, createTempDir, startCluster } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { runProgram } from './processes.ts';

const cluster = await startCluster();
afterAll(() => cluster.stop());

/** Comma-separated UTF-8 in the en-US locale, with text cells quoted, values as displayed, and one file per sheet. */
const CSV_FILTER = 'csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,true,true,true,false,false,-1';

/** Returns the lines of each sheet. A number or date is unquoted, so the lines also show each cell's type. */
async function convertWithLibreOffice(workbook: Buffer, sheetNames: string[]): Promise<string[][]> {
  const { path: directory } = createTempDir();
  writeFileSync(join(directory, 'export.xlsx'), workbook);
  const profileOption = `-env:UserInstallation=${pathToFileURL(join(directory, 'profile'))}`;
  await runProgram('soffice', [profileOption, '--headless', '--convert-to', CSV_FILTER, 'export.xlsx'], {
    cwd: directory,
    env: { ...process.env, LC_ALL: 'C.UTF-8' },
  });
  return sheetNames.map((name) =>
    readFileSync(join(directory, `export-${name}.csv`), 'utf8')
      .trimEnd()
      .split('\n'),
  );
}

test('LibreOffice shows dates, times and amounts as numbers, and titles as text', async () => {
  const { api } = cluster;
  await api.put('/v1/timesheet/settings', {
    timeZone: 'Europe/Copenhagen',
    clients: [
      { name: 'Acme', currency: 'EUR', rates: [{ hourly: '120.50' }] },
      { name: '東商', currency: 'JPY', rates: [{ hourly: '600' }] },
    ],
  });
  await api.addAndSyncCalendar(
    createGoogleFeed([
      { uid: 'a', start: '2026-03-02T09:00', end: '2026-03-02T10:30', summary: '[Acme][Web] Møde <&> "R&D"' },
      { uid: 'b', start: '2026-03-29T23:00', end: '2026-03-30T00:00', summary: '[Acme] =1+1' },
      { uid: 'c', start: '2026-03-30T08:15', end: '2026-03-30T08:35', summary: '[東商] 会議 🎉' },
      { uid: 'd', start: '2026-03-31T12:00', end: '2026-03-31T13:00', summary: 'constructor' },
    ]),
  );
  const { bytes } = await api.get('/v1/timesheet', { from: '2026-03-01', to: '2026-04-01', format: 'xlsx' });
  const [entries, totals] = await convertWithLibreOffice(bytes, ['Entries', 'Totals']);
  expect(entries).toEqual([
    '"Date","Start","End","Client","Project","Title","Minutes","Billed minutes","Billed hours","Rate","Amount","Currency","Notes"',
    '2026-03-02,09:00,10:30,"Acme","Web","Møde <&> ""R&D""",90,90,1.50,120.50,180.75,"EUR",',
    '2026-03-29,23:00,24:00,"Acme",,"=1+1",60,60,1.00,120.50,120.50,"EUR",',
    '2026-03-30,08:15,08:35,"東商",,"会議 🎉",20,20,0.33,600,200,"JPY",',
    '2026-03-31,12:00,13:00,,,"constructor",60,0,0.00,,,,"unassigned"',
  ]);
  expect(totals.slice(0, 8)).toEqual([
    '"Client","Hours","Billed hours","Amount","Currency","Hours with no rate"',
    '"Acme",2.50,2.50,301.25,"EUR",',
    '"東商",0.33,0.33,200,"JPY",',
    '"Unassigned",1.00,0.00,,,',
    ',,,,,',
    '"First day",2026-03-01,,,,',
    '"Last day",2026-03-31,,,,',
    '"Time zone","Europe/Copenhagen",,,,',
  ]);
});
