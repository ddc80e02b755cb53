import { BORDER_COLOR, MUTED_COLOR } from '@calbus/timesheet-export/pdf-flow';
import { ACCENT_COLOR, type InvoiceLayout, PANEL_COLOR, stackBoxes, WIDTH } from './invoice-layout.ts';
import { drawQrCode, getPaymentPayload } from './payment-code.ts';

const PADDING = 13;
const LABEL_WIDTH = 92;
const QR_CODE_SIZE = 92;
const CAPTION_HEIGHT = 9;

const formatIban = (iban: string): string => iban.replace(/.{4}(?=.)/g, '$& ');

/** Writes the payment terms, the bank details and the QR code. */
export function writePaymentPanel(layout: InvoiceLayout): void {
  const { invoice, formatter, document } = layout;
  const { labels } = formatter;
  const { name, iban, bic, paymentUrl } = invoice.seller;
  const payload = getPaymentPayload(invoice);
  const width = WIDTH - 2 * PADDING - (payload ? QR_CODE_SIZE + PADDING : 0);
  const fields: [label: string, value: string | null | undefined][] = [
    [labels.accountHolder, iban && name],
    ['IBAN', iban && formatIban(iban)],
    ['BIC', iban && bic],
    [labels.paymentReference, invoice.number],
    [labels.payOnline, paymentUrl],
  ];
  const heading = layout.layOutStack(
    [
      { text: labels.payment, fontSize: 10, font: 'bold', color: ACCENT_COLOR },
      { text: formatter.formatPaymentTerms() },
    ],
    width,
  );
  const fieldBoxes = fields.flatMap(([label, value]) => {
    if (!value) return [];
    return layout.layOutField(
      { text: label, fontSize: 8.5, color: MUTED_COLOR },
      { text: value, fontSize: 8.5 },
      { labelWidth: LABEL_WIDTH, width },
    );
  });
  const details = stackBoxes([{ ...heading, height: heading.height + 8 }, ...fieldBoxes]);
  const height = Math.max(details.height, payload ? QR_CODE_SIZE + CAPTION_HEIGHT : 0) + 2 * PADDING - 3;
  layout.addBox({
    height,
    drawAt(left, top) {
      document.roundedRect(left, top, WIDTH, height, 4);
      // A fill would hide a draft's watermark.
      if (invoice.number === null) document.stroke(BORDER_COLOR);
      else document.fill(PANEL_COLOR);
      details.drawAt(left + PADDING, top + PADDING);
      if (!payload) return;
      const position = { left: left + WIDTH - PADDING - QR_CODE_SIZE, top: top + PADDING - 2 };
      drawQrCode(document, payload, { ...position, size: QR_CODE_SIZE });
      const caption = layout.layOutText(labels.scanToPay, { fontSize: 7 });
      const captionLeft = position.left + (QR_CODE_SIZE - caption.width) / 2;
      layout.drawText(caption, captionLeft, position.top + QR_CODE_SIZE + 4, MUTED_COLOR);
    },
  });
}
