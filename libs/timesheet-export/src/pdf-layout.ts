import { MUTED_COLOR, PdfFlow } from './pdf-flow.ts';

export { MUTED_COLOR, type TableColumn } from './pdf-flow.ts';

/** The width of an A4 page between the margins. All dimensions are in points. */
export const CONTENT_WIDTH = 499;

const MARGIN = 48;
const CONTENT_BOTTOM = 780;
const FOOTER_TOP = 800;

/** The pages of a timesheet, in sections that each have their own footer. */
export class PdfLayout extends PdfFlow {
  #footerText = '';
  #pageNumber = 0;

  constructor(title: string) {
    super(
      { left: MARGIN, width: CONTENT_WIDTH, top: MARGIN, bottom: CONTENT_BOTTOM },
      { info: { Title: title, Creator: 'calbus' } },
    );
    this.document.on('pageAdded', () => this.#drawFooter());
  }

  /** Starts a standalone section on a new page, and restarts page numbering at 1. */
  startSection(footerText: string): void {
    this.#footerText = footerText;
    this.#pageNumber = 0;
    this.addPage();
  }

  #drawFooter(): void {
    this.#pageNumber += 1;
    const layOutLine = (text: string) =>
      this.layOutText(text, { fontSize: 8, maxLines: 1 }, CONTENT_WIDTH - 60);
    const pageLabel = layOutLine(`Page ${this.#pageNumber}`);
    this.drawText(layOutLine(this.#footerText), MARGIN, FOOTER_TOP, MUTED_COLOR);
    this.drawText(pageLabel, MARGIN + CONTENT_WIDTH - pageLabel.width, FOOTER_TOP, MUTED_COLOR);
  }
}
