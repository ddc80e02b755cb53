import { isolateText } from '@calbus/timesheet-export/bidi';
import { BORDER_COLOR, MUTED_COLOR } from '@calbus/timesheet-export/pdf-flow';
import {
  ACCENT_COLOR,
  type Box,
  type InvoiceLayout,
  LEFT,
  RIGHT,
  stackBoxes,
  TOP,
} from './invoice-layout.ts';

const LOGO_SIZE: [width: number, height: number] = [180, 60];

/** The address field of DIN 5008 form B: the return address is at 54 mm, and the recipient at 60 mm. */
const RETURN_ADDRESS_TOP = 154;
const BUYER_TOP = 171;
const ADDRESS_WIDTH = 215;
const ADDRESS_FIELD_BOTTOM = 262;

const DETAILS_WIDTH = 225;
const DETAILS_LEFT = RIGHT - DETAILS_WIDTH;
const DETAILS_LABEL_WIDTH = 88;
const HEADING_WIDTH = 240;
const MAX_HEADING_CHARACTERS = 60;

/** Writes the logo or the seller's name on the left, and the seller's address on the right. */
function writeSeller(layout: InvoiceLayout, logo: Uint8Array | null): void {
  const { seller } = layout.invoice;
  const { name = '' } = seller;
  const hasHeading = !logo && name.length <= MAX_HEADING_CHARACTERS;
  if (logo) layout.document.image(Buffer.from(logo), LEFT, TOP, { fit: LOGO_SIZE });
  if (hasHeading) {
    const heading = { text: name, fontSize: 16, font: 'bold', color: ACCENT_COLOR } as const;
    layout.layOutStack([heading], HEADING_WIDTH).drawAt(LEFT, TOP - 2);
  }
  const contactLines = [...layout.formatter.formatAddressLines(seller.address), seller.phone, seller.email];
  const texts = [
    ...(hasHeading ? [] : [{ text: name, font: 'bold' } as const]),
    ...contactLines.flatMap((text) => (text ? [{ text, fontSize: 8, color: MUTED_COLOR }] : [])),
  ];
  for (const line of texts.flatMap((text) => layout.layOutLines(text, DETAILS_WIDTH, 'right')))
    layout.addBox(line, DETAILS_LEFT);
}

function drawReturnAddress(layout: InvoiceLayout): void {
  const { name, address } = layout.invoice.seller;
  const parts = [name ?? '', ...layout.formatter.formatAddressLines(address)].filter(Boolean);
  const block = layout.layOutText(
    parts.map(isolateText).join(' · '),
    { fontSize: 6.5, maxLines: 1 },
    ADDRESS_WIDTH,
  );
  layout.drawText(block, LEFT, RETURN_ADDRESS_TOP, MUTED_COLOR);
  layout.drawRule(LEFT, LEFT + block.width, RETURN_ADDRESS_TOP + 10, BORDER_COLOR);
}

function layOutBuyer(layout: InvoiceLayout): Box[] {
  const { name, address } = layout.invoice.buyer;
  return [name, ...layout.formatter.formatAddressLines(address)].flatMap((text, index) =>
    layout.layOutLines({ text, fontSize: 10, font: index === 0 ? 'bold' : 'regular' }, ADDRESS_WIDTH),
  );
}

function layOutDetails(layout: InvoiceLayout): Box[] {
  const { invoice, formatter } = layout;
  const { labels } = formatter;
  const isInvoice = invoice.type === 'invoice';
  const fields: [label: string, value: string | undefined][] = [
    [isInvoice ? labels.invoiceNumber : labels.creditNoteNumber, invoice.number ?? labels.draft],
    [isInvoice ? labels.invoiceDate : labels.date, formatter.formatDate(invoice.issueDate)],
    [labels.creditedInvoice, invoice.creditedInvoice?.number],
    [labels.period, formatter.formatPeriod()],
    [labels.dueDate, isInvoice ? formatter.formatDate(invoice.dueDate) : undefined],
    [labels.reference, invoice.buyer.reference],
    [labels.buyerVatId, invoice.buyer.vatId],
  ];
  return fields.flatMap(([label, value], index) => {
    if (!value) return [];
    const field = layout.layOutField(
      { text: label, fontSize: 8.5, color: MUTED_COLOR },
      { text: value, fontSize: 8.5, font: index === 0 ? 'bold' : 'regular' },
      { labelWidth: DETAILS_LABEL_WIDTH, width: DETAILS_WIDTH, align: 'right' },
    );
    return { ...field, height: field.height + 2 };
  });
}

/** Writes the top of the first page: the logo, both parties, and the invoice's number and dates. */
export function writeLetterhead(layout: InvoiceLayout, logo: Uint8Array | null): void {
  drawReturnAddress(layout);
  writeSeller(layout, logo);
  layout.cursorY = Math.max(BUYER_TOP, layout.cursorY + 12);
  for (const field of layOutDetails(layout)) layout.addBox(field, DETAILS_LEFT);
  const detailsBottom = layout.cursorY;
  const buyerLines = layOutBuyer(layout);
  // If the fields have hundreds of characters and exceed the first page, the buyer follows the details.
  const fitsFirstPage =
    layout.document.bufferedPageRange().count === 1 &&
    BUYER_TOP + stackBoxes(buyerLines).height <= layout.area.bottom;
  if (fitsFirstPage) layout.cursorY = BUYER_TOP;
  for (const line of buyerLines) layout.addBox(line);
  if (fitsFirstPage) layout.cursorY = Math.max(layout.cursorY, detailsBottom, ADDRESS_FIELD_BOTTOM);
}
