import { negateFigures } from '@calbus/invoice';
import type { InvoiceContent } from '@calbus/protocol';

/** XML 1.0 cannot represent these, even as character references. The PDF's metadata is XML too. */
const XML_ILLEGAL_PATTERN = /[^\t\n\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

export const getSign = (decimal: string): number =>
  /[1-9]/.test(decimal) ? (decimal.startsWith('-') ? -1 : 1) : 0;

/** Returns a deep copy of the JSON `value`, with `mapString` applied to each string. */
export const mapStrings = <Value>(value: Value, mapString: (text: string) => string): Value =>
  JSON.parse(JSON.stringify(value), (_key, item) => (typeof item === 'string' ? mapString(item) : item));

/**
 * Returns the content as the files show it. A credit note's figures have the signs of its invoice, because its
 * document type already reverses them.
 */
export function toDocumentContent(content: InvoiceContent): InvoiceContent {
  const invoice = mapStrings(content, (text) =>
    text.replaceAll('\r\n', '\n').replace(XML_ILLEGAL_PATTERN, '\uFFFD'),
  );
  return invoice.type === 'invoice' ? invoice : negateFigures(invoice);
}

export const isPaymentDue = ({ type, totalAmount }: InvoiceContent): boolean =>
  type === 'invoice' && getSign(totalAmount) > 0;
