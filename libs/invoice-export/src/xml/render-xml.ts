import type { InvoiceContent } from '@calbus/protocol';
import { getCurrencyDecimals } from '@calbus/timesheet';
import { FormatFactoryService } from '@e-invoice-eu/core';
import { mapStrings } from '../document-content.ts';
import { createSemanticModel } from './semantic-model.ts';

const MAX_AMOUNT_DECIMALS = 2;

/** Intl supports these, but the code list of rule BR-CL-04 lacks them. */
const UNLISTED_CURRENCIES = new Set(['ANG', 'BGN', 'CUC', 'HRK', 'SLL', 'STN', 'ZWL']);

const isExpressibleCurrency = (currency: string): boolean =>
  getCurrencyDecimals(currency) <= MAX_AMOUNT_DECIMALS && !UNLISTED_CURRENCIES.has(currency);

/**
 * The library's serializer decodes entities once, and then escapes no ampersand that looks like the start of one.
 * Without this, "R&D;" is malformed XML and "&lt;" becomes "<".
 */
const protectAmpersands = (text: string): string => text.replaceAll('&', '&amp;amp;');

/** The library's schema location is a relative path, which no recipient has. */
async function removeSchemaLocation(root: object): Promise<void> {
  Reflect.deleteProperty(root, 'rsm:CrossIndustryInvoice@xsi:schemaLocation');
  Reflect.deleteProperty(root, 'rsm:CrossIndustryInvoice@xmlns:xsi');
}

/** Returns null for a draft, and for a currency that EN 16931 cannot express. */
export async function renderXml(
  invoice: InvoiceContent,
): Promise<{ cii: Uint8Array; ubl: Uint8Array } | null> {
  if (invoice.number === null || !invoice.currency || !isExpressibleCurrency(invoice.currency)) return null;
  const model = createSemanticModel(invoice);
  // The library's `InvoiceService` would compile a large schema in each thread, and apply Peppol's defaults.
  async function renderSyntax(format: 'CII' | 'UBL'): Promise<Uint8Array> {
    const xml = await new FormatFactoryService()
      .createFormatService(format, console)
      // The copy omits undefined fields, and the library modifies it.
      .generate(mapStrings(model, protectAmpersands), {
        format,
        lang: invoice.locale,
        postProcessor: removeSchemaLocation,
      });
    return new TextEncoder().encode(xml as string);
  }
  return { cii: await renderSyntax('CII'), ubl: await renderSyntax('UBL') };
}
