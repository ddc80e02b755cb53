import { isolateText } from '@calbus/timesheet-export/bidi';
import { BORDER_COLOR, MUTED_COLOR } from '@calbus/timesheet-export/pdf-flow';
import { type Box, type InvoiceLayout, LEFT, PAGE_LABEL_TOP, RIGHT, WIDTH } from './invoice-layout.ts';

const FOOTER_STYLE = { fontSize: 7, color: MUTED_COLOR };

const FOOTER_PADDING = 7;
const WATERMARK_COLOR = '#eceff4';

/** Returns the lines that identify the seller, followed by those of `seller.footer`. */
export function layOutFooterLines(layout: InvoiceLayout): Box[] {
  const { seller } = layout.invoice;
  const { labels } = layout.formatter;
  const identifiers = (['vatId', 'taxNumber', 'registrationId'] as const).map(
    (field) => seller[field] && `${labels[field]} ${seller[field]}`,
  );
  const identity = [seller.name, ...identifiers]
    .flatMap((text) => (text ? isolateText(text) : []))
    .join(' · ');
  return [identity, seller.footer].flatMap((text) =>
    text ? layout.layOutLines({ text, ...FOOTER_STYLE }, WIDTH) : [],
  );
}

/** Returns the lowest position of content above a footer of `footerHeight`. */
export const getContentBottom = (footerHeight: number): number =>
  PAGE_LABEL_TOP - footerHeight - 3 * FOOTER_PADDING;

/** Draws `footer` above the last line of the page, which has the document's title and `pageLabel`. */
export function drawFooter(layout: InvoiceLayout, footer: Box, pageLabel: string): void {
  const top = PAGE_LABEL_TOP - (footer.height && footer.height + FOOTER_PADDING / 2);
  layout.drawRule(LEFT, RIGHT, top - FOOTER_PADDING, BORDER_COLOR);
  footer.drawAt(LEFT, top);
  const page = layout.layOutText(pageLabel, FOOTER_STYLE);
  layout.drawText(
    layout.layOutText(layout.formatter.formatTitle(), FOOTER_STYLE),
    LEFT,
    PAGE_LABEL_TOP,
    MUTED_COLOR,
  );
  layout.drawText(page, RIGHT - page.width, PAGE_LABEL_TOP, MUTED_COLOR);
}

/** Must precede the page's content, which is drawn over it. */
export function drawDraftWatermark(layout: InvoiceLayout): void {
  const { document } = layout;
  const block = layout.layOutText(layout.formatter.labels.draft.toUpperCase(), {
    fontSize: 92,
    font: 'bold',
  });
  const [centerX, centerY] = [document.page.width / 2, document.page.height / 2];
  document.save().rotate(-35, { origin: [centerX, centerY] });
  layout.drawText(block, centerX - block.width / 2, centerY - block.height / 2, WATERMARK_COLOR);
  document.restore();
}
