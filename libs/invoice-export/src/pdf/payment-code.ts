import type { InvoiceContent } from '@calbus/protocol';
import { encode } from 'uqr';
import { isPaymentDue } from '../document-content.ts';

/** The limits of EPC069-12. */
const EPC_AMOUNT_PATTERN = /^\d{1,9}\.\d\d$/;
const MAX_NAME_CHARACTERS = 70;
const MAX_PAYLOAD_BYTES = 331;

/** The light border that scanners require, in modules. */
const QUIET_ZONE_MODULES = 4;

function createEpcPayload({ seller, currency, totalAmount, number }: InvoiceContent): string | null {
  if (currency !== 'EUR' || !seller.iban || !seller.name || !EPC_AMOUNT_PATTERN.test(totalAmount))
    return null;
  const nameCharacters = [...seller.name.replace(/\s+/g, ' ')].slice(0, MAX_NAME_CHARACTERS);
  // Only a name of multi-byte characters can exceed the payload's limit.
  for (; nameCharacters.length > 0; nameCharacters.pop()) {
    const name = nameCharacters.join('');
    // Version 002, UTF-8, and no purpose code or structured reference.
    const fields = [
      'BCD',
      '002',
      '1',
      'SCT',
      seller.bic,
      name,
      seller.iban,
      `EUR${totalAmount}`,
      '',
      '',
      number,
    ];
    const payload = fields.join('\n');
    if (Buffer.byteLength(payload) <= MAX_PAYLOAD_BYTES) return payload;
  }
  return null;
}

/** Returns the content of the QR code: a SEPA transfer if one is possible, or else the seller's payment URL. */
export function getPaymentPayload(invoice: InvoiceContent): string | null {
  if (invoice.number === null || !isPaymentDue(invoice)) return null;
  return createEpcPayload(invoice) ?? invoice.seller.paymentUrl ?? null;
}

/** `size` includes the quiet zone. */
export function drawQrCode(
  document: PDFKit.PDFDocument,
  payload: string,
  { left, top, size }: { left: number; top: number; size: number },
): void {
  // EPC069-12 prescribes error correction level M.
  const { data: rows } = encode(payload, { ecc: 'M', border: QUIET_ZONE_MODULES });
  document.rect(left, top, size, size).fill('#ffffff');
  document
    .save()
    .translate(left, top)
    .scale(size / rows.length);
  for (const [rowIndex, row] of rows.entries()) {
    for (const { index, 0: run } of row.map(Number).join('').matchAll(/1+/g))
      document.rect(index, rowIndex, run.length, 1);
  }
  // One fill for all modules prevents anti-aliasing seams between them.
  document.fill('#000000').restore();
}
