import type { Client } from '@calbus/client';
import type { MAX_LOGO_BYTES } from '@calbus/protocol';
import { formatAddress } from '../format.ts';
import { type CommonOptions, createCliClient } from '../gateway-client.ts';
import { openInput } from '../input.ts';
import { printFields } from '../table.ts';
import { printDiagnostic, printJson } from '../terminal.ts';
import { applyFieldEdits, parseFieldEdits } from './field-edits.ts';
import { SELLER_FIELDS } from './fields.ts';
import { updateSettings } from './update-settings.ts';

/** Importing the value would load every schema. */
const MAX_LOGO_FILE_BYTES: typeof MAX_LOGO_BYTES = 512 * 1024;

async function readLogoAsBase64(file: string): Promise<string> {
  const chunks = [];
  let byteCount = 0;
  for await (const chunk of await openInput(file)) {
    byteCount += chunk.length;
    if (byteCount > MAX_LOGO_FILE_BYTES)
      throw new Error(`--logo must be an image of up to ${MAX_LOGO_FILE_BYTES / 1024} KiB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString('base64');
}

async function printSeller(client: Client, { json }: CommonOptions): Promise<void> {
  const [{ seller = {}, invoiceNumbering = {} }, { logo }] = await Promise.all([
    client.getTimesheetSettings(),
    client.getInvoiceLogo(),
  ]);
  if (json) return printJson({ seller, invoiceNumbering, logo });
  if (!seller.name)
    printDiagnostic('The seller has no name. `calbus seller set --help` lists the details to set.');
  await printFields([
    ['Name', seller.name],
    ['Address', formatAddress(seller.address)],
    ['VAT ID', seller.vatId],
    ['Tax number', seller.taxNumber],
    ['Registration', seller.registrationId],
    ['Email', seller.email],
    ['Phone', seller.phone],
    ['IBAN', seller.iban],
    ['BIC', seller.bic],
    ['Payment URL', seller.paymentUrl],
    ['Footer', seller.footer],
    ['Number pattern', invoiceNumbering.pattern],
    ['First number', invoiceNumbering.first?.toString()],
    ['Restart yearly', invoiceNumbering.restartYearly && 'yes'],
    ['Logo', logo && `${logo.contentType}, ${Buffer.byteLength(logo.data, 'base64')} bytes`],
  ]);
}

export const showSeller = (options: CommonOptions): Promise<void> =>
  printSeller(createCliClient(options), options);

export async function setSeller(options: CommonOptions & { logo?: string }): Promise<void> {
  const { logo } = options;
  const edits = parseFieldEdits(SELLER_FIELDS, options);
  if (edits.length === 0 && logo === undefined)
    throw new Error('Pass at least one option. `calbus seller set --help` lists them.');
  const client = createCliClient(options);
  if (logo !== undefined) await client.setInvoiceLogo({ data: logo ? await readLogoAsBase64(logo) : null });
  if (edits.length > 0)
    await updateSettings(
      client,
      (settings) => applyFieldEdits(settings, edits),
      (path) => SELLER_FIELDS.find((field) => field.path === path)?.option,
    );
  await printSeller(client, options);
}
