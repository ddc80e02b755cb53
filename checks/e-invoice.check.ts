// Validates every kind of invoice and credit note. Each test is skipped if its validator is missing.
import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { loadInvoiceRenderer } from '@calbus/invoice-export';
import { createTempDir } from '@calbus/testkit';
import { describe, expect, test } from 'vitest';
import { createInvoice, renderFiles } from '../libs/invoice-export/test/fixtures.ts';
import { buildDocuments, INVOICE_CASES } from './e-invoice-cases.ts';
import { runProgram } from './processes.ts';

/** `VALIDATOR cii|ubl FILE` runs CEN's EN 16931 rules, prints each failed one, and exits with 1 on a fatal one. */
const VALIDATOR_PATH =
  process.env.EN16931_VALIDATOR ?? join(import.meta.dirname, '../../shared/en16931/validate');

/** Each run is too short for the optimizing compiler to pay off. */
const JAVA_OPTIONS = {
  env: { ...process.env, JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' },
};

const isOnPath = (program: string): boolean =>
  (process.env.PATH ?? '').split(delimiter).some((directory) => existsSync(join(directory, program)));

const { path: outputDirectory } = createTempDir();

function writeOutputFile(name: string, bytes: Uint8Array | null): string {
  const path = join(outputDirectory, name.replace(/[^\w.]+/g, '-'));
  writeFileSync(path, bytes ?? '');
  return path;
}

const { renderInvoiceFiles } = await loadInvoiceRenderer();
const documents = [];
for (const [caseName, invoiceCase] of Object.entries(INVOICE_CASES)) {
  for (const input of await buildDocuments(invoiceCase)) {
    const name = `${input.invoice.type}: ${caseName}`;
    const files = await renderInvoiceFiles(input);
    documents.push({ name, files, pdfPath: writeOutputFile(`${name}.pdf`, files.pdf) });
  }
}

describe.runIf(existsSync(VALIDATOR_PATH)).for(['cii', 'ubl'] as const)('EN 16931 rules for %s', (syntax) => {
  const validateXml = (name: string, xml: Uint8Array | null) =>
    runProgram(VALIDATOR_PATH, [syntax, writeOutputFile(`${name}.${syntax}.xml`, xml)], JAVA_OPTIONS);

  for (const { name, files } of documents) {
    test(`${name} has no errors or warnings`, async () => {
      expect(await validateXml(name, files[syntax])).toBe('');
    });
  }

  test('a wrong total fails', async () => {
    const files = await renderFiles(createInvoice({ totalAmount: '3332.01' }));
    await expect(validateXml('wrong total', files[syntax])).rejects.toThrow('BR-CO-15');
  });
});

test.runIf(isOnPath('verapdf'))('every PDF is PDF/A-3b, with or without XML', async () => {
  const paths = documents.map(({ pdfPath }) => pdfPath);
  for (const [name, overrides] of Object.entries({ draft: { number: null }, dinar: { currency: 'KWD' } }))
    paths.push(writeOutputFile(`${name}.pdf`, (await renderFiles(createInvoice(overrides))).pdf));
  const report = await runProgram(
    'verapdf',
    ['--flavour', '3b', '--format', 'text', '--verbose', ...paths],
    JAVA_OPTIONS,
  );
  expect(report.match(/^PASS /gm)).toHaveLength(paths.length);
});

test.runIf(isOnPath('pdftoppm') && isOnPath('zbarimg'))('the printed QR codes decode', async () => {
  async function decodeQrCode(caseName: string): Promise<string> {
    const { pdfPath } = documents.find(({ name }) => name.startsWith(`invoice: ${caseName}`));
    await runProgram('pdftoppm', ['-r', '150', '-gray', '-singlefile', pdfPath, pdfPath]);
    return runProgram('zbarimg', ['--nodbus', '--quiet', '--raw', `${pdfPath}.pgm`]);
  }
  expect(await decodeQrCode('reverse charge')).toBe(
    'BCD\n002\n1\nSCT\nBYLADEM1001\nExample Consulting\nDE02120300000000202051\nEUR1440.00\n\n\n2026-0001\n',
  );
  expect(await decodeQrCode('outside the scope')).toBe('https://pay.example.com/acme\n');
});
