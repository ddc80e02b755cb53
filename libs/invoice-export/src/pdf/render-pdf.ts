import type { InvoiceContent } from '@calbus/protocol';
import { isPaymentDue } from '../document-content.ts';
import { type AppendixTimesheet, writeAppendix } from './appendix.ts';
import { attachFacturX } from './factur-x.ts';
import { ACCENT_COLOR, InvoiceLayout, stackBoxes } from './invoice-layout.ts';
import { writeLetterhead } from './letterhead.ts';
import { writeLines, writeTotals } from './line-table.ts';
import { drawDraftWatermark, drawFooter, getContentBottom, layOutFooterLines } from './page-frame.ts';
import { writePaymentPanel } from './payment-panel.ts';

export interface InvoiceRenderInput {
  invoice: InvoiceContent;
  /** An image that passed `assertValidLogo`. */
  logo: Uint8Array | null;
  /** Printed if `invoice.appendix` is true. */
  timesheet: AppendixTimesheet | null;
  /** The PDF's creation date. Equal inputs give equal bytes. */
  createdAt: Date;
}

const WARNING_COLOR = '#b3261e';
const SECTION_GAP = 12;

/** A longer footer is printed once, after the payment details. */
const MAX_REPEATED_FOOTER_LINES = 8;

function writeBody(layout: InvoiceLayout): void {
  const { invoice, formatter } = layout;
  layout.addVerticalSpace(26);
  layout.addText({ text: formatter.formatTitle(), fontSize: 19, font: 'bold', color: ACCENT_COLOR });
  if (invoice.number === null)
    layout.addText({ text: formatter.labels.draftNotice, font: 'bold', color: WARNING_COLOR });
  if (invoice.creditedInvoice) layout.addText({ text: formatter.formatPaymentTerms() });
  layout.addVerticalSpace(SECTION_GAP);
  writeLines(layout);
  writeTotals(layout);
  for (const text of [invoice.vatNote, invoice.note]) {
    if (!text) continue;
    layout.addVerticalSpace(SECTION_GAP / 2);
    layout.addText({ text });
  }
  layout.addVerticalSpace(SECTION_GAP);
  if (isPaymentDue(invoice)) writePaymentPanel(layout);
  else if (!invoice.creditedInvoice) layout.addText({ text: formatter.formatPaymentTerms() });
}

function writeInvoicePages(layout: InvoiceLayout, logo: Uint8Array | null): void {
  const { document, formatter } = layout;
  const footerLines = layOutFooterLines(layout);
  const isFooterRepeated = footerLines.length <= MAX_REPEATED_FOOTER_LINES;
  const footer = stackBoxes(isFooterRepeated ? footerLines : []);
  layout.area.bottom = getContentBottom(footer.height);
  layout.addPage();
  writeLetterhead(layout, logo);
  writeBody(layout);
  if (!isFooterRepeated) {
    layout.addVerticalSpace(SECTION_GAP);
    for (const line of footerLines) layout.addBox(line);
  }
  const { count: pageCount } = document.bufferedPageRange();
  for (let pageIndex = 0; pageIndex < pageCount; pageIndex++) {
    document.switchToPage(pageIndex);
    drawFooter(layout, footer, formatter.labels.formatPageOfTotal(pageIndex + 1, pageCount));
  }
}

/** The appendix has its own page numbers, without a total, so that its pages need not stay in memory. */
function writeAppendixPages(layout: InvoiceLayout, timesheet: AppendixTimesheet): void {
  const { labels } = layout.formatter;
  let pageNumber = 0;
  layout.area.bottom = getContentBottom(0);
  layout.document.options.bufferPages = false;
  layout.document.on('pageAdded', () => {
    pageNumber += 1;
    drawFooter(layout, stackBoxes([]), `${labels.appendix} · ${labels.formatPage(pageNumber)}`);
  });
  layout.addPage();
  writeAppendix(layout, timesheet);
}

/** Returns a PDF/A-3b file, which is Factur-X unless `cii` is null. */
export function renderPdf(input: InvoiceRenderInput & { cii: Uint8Array | null }): Promise<Uint8Array> {
  const { invoice, logo, timesheet, createdAt, cii } = input;
  const layout = new InvoiceLayout(invoice, createdAt);
  if (invoice.number === null) layout.document.on('pageAdded', () => drawDraftWatermark(layout));
  writeInvoicePages(layout, logo);
  if (invoice.appendix && timesheet) writeAppendixPages(layout, timesheet);
  if (cii) attachFacturX(layout.document, cii, createdAt);
  return layout.finishDocument();
}
