import { toDocumentContent } from './document-content.ts';
import { type InvoiceRenderInput, renderPdf } from './pdf/render-pdf.ts';
import { renderXml } from './xml/render-xml.ts';

export { assertValidLogo } from './logo.ts';

export interface InvoiceFiles {
  pdf: Uint8Array;
  /** Null for a draft, and for a currency that EN 16931 cannot express. */
  cii: Uint8Array | null;
  ubl: Uint8Array | null;
}

export async function renderInvoiceFiles(input: InvoiceRenderInput): Promise<InvoiceFiles> {
  const invoice = toDocumentContent(input.invoice);
  const { cii = null, ubl = null } = (await renderXml(invoice)) ?? {};
  return { pdf: await renderPdf({ ...input, invoice, cii }), cii, ubl };
}
