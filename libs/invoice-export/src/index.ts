import type { Invoice, InvoiceContent, InvoiceSummary } from '@calbus/protocol';
import type { RegisterFile, RegisterFormat } from './register.ts';

export { assertValidLogo, type LogoContentType } from './logo.ts';
export type { InvoiceRenderInput } from './pdf/render-pdf.ts';
export type { InvoiceFiles } from './renderer.ts';

export type InvoiceRenderer = typeof import('./renderer.ts');

/** Imports the renderer lazily, because its dependencies are large. */
export const loadInvoiceRenderer = (): Promise<InvoiceRenderer> => import('./renderer.ts');

/** Returns a name such as `invoice-2026-0001.pdf`. Its base has only letters, marks, digits and hyphens. */
export function getInvoiceFilename(
  { type, number, client, from }: Pick<InvoiceContent, 'type' | 'number' | 'client' | 'from'>,
  extension: string,
): string {
  const splitWords = (text: string): string[] => text.match(/[\p{L}\p{M}\p{N}]{1,20}/gu) ?? [];
  const words = number === null ? ['draft', ...splitWords(client).slice(0, 4), from] : splitWords(number);
  return `${[type.replace('_', '-'), ...words].join('-')}.${extension}`;
}

/** Writes one row per issued invoice and credit note, and one per VAT total. Drafts are omitted. */
export async function exportInvoiceRegister(
  invoices: Invoice[],
  vatTotals: InvoiceSummary['vatTotals'],
  format: RegisterFormat,
): Promise<RegisterFile> {
  const { renderRegister } = await import('./register.ts');
  return renderRegister(invoices, vatTotals, format);
}
