import { MUTED_COLOR } from '@calbus/timesheet-export/pdf-flow';
import { joinParts } from '../invoice-formatter.ts';
import { ACCENT_COLOR, type InvoiceLayout, RIGHT, UNTRUNCATED } from './invoice-layout.ts';

const LINE_STYLE = { ...UNTRUNCATED, padding: 6.5 };
const TOTAL_STYLE = { fontSize: 11, font: 'bold' } as const;

const MIN_TOTALS_WIDTH = 235;
const TOTALS_PADDING = 10;
const SUBTOTAL_HEIGHT = 17;
const TOTAL_HEIGHT = 28;

export function writeLines(layout: InvoiceLayout): void {
  const { invoice, formatter } = layout;
  const { labels } = formatter;
  const rows = invoice.lines.map((line, index) => [
    String(index + 1),
    line.description,
    formatter.formatQuantity(line),
    formatter.formatMoney(line.price),
    formatter.formatMoney(line.amount),
  ]);
  const columns = layout.fitColumns(
    [
      { title: '#' },
      { title: labels.description },
      ...[labels.quantity, labels.price, labels.amount].map((title) => ({ title, isRightAligned: true })),
    ],
    rows,
    { flexibleIndex: 1, gap: 18, style: LINE_STYLE },
  );
  layout.addTable(columns, rows, undefined, LINE_STYLE);
}

export function writeTotals(layout: InvoiceLayout): void {
  const { invoice, formatter, document } = layout;
  const { labels } = formatter;
  const subtotals: [label: string, amount: string][] = [[labels.netAmount, invoice.netAmount]];
  // Category O has no VAT, not even at a rate of zero.
  if (invoice.vatCategory !== 'O') {
    const hasRate = invoice.vatCategory === 'S' || invoice.vatCategory === 'Z';
    subtotals.push([joinParts([labels.vat, hasRate && formatter.formatVatRate()], ' '), invoice.vatAmount]);
  }
  // A symbol such as $ is ambiguous, so the label has the currency code.
  const totalLabel = joinParts(
    [
      invoice.type === 'invoice' ? labels.total : labels.creditTotal,
      invoice.currency && `(${invoice.currency})`,
    ],
    ' ',
  );
  const label = layout.layOutText(totalLabel, TOTAL_STYLE);
  const total = layout.layOutText(formatter.formatMoney(invoice.totalAmount), TOTAL_STYLE);
  const left = RIGHT - Math.max(MIN_TOTALS_WIDTH, label.width + total.width + 4 * TOTALS_PADDING);

  layout.addVerticalSpace(10);
  layout.reserveHeight(subtotals.length * SUBTOTAL_HEIGHT + TOTAL_HEIGHT);
  for (const [text, amount] of subtotals) {
    const value = layout.layOutText(formatter.formatMoney(amount), {});
    layout.drawText(layout.layOutText(text, {}), left + TOTALS_PADDING, layout.cursorY, MUTED_COLOR);
    layout.drawText(value, RIGHT - value.width, layout.cursorY);
    layout.addVerticalSpace(SUBTOTAL_HEIGHT);
  }
  document
    .moveTo(left + TOTALS_PADDING, layout.cursorY)
    .lineTo(RIGHT, layout.cursorY)
    .lineWidth(1)
    .stroke(ACCENT_COLOR);
  layout.drawText(label, left + TOTALS_PADDING, layout.cursorY + 8, ACCENT_COLOR);
  layout.drawText(total, RIGHT - total.width, layout.cursorY + 8, ACCENT_COLOR);
  layout.addVerticalSpace(TOTAL_HEIGHT);
}
