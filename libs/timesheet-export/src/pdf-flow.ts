import { buffer } from 'node:stream/consumers';
import PDFDocument from 'pdfkit';
import type { FontWeight } from './text/font-catalog.ts';
import { type TextBlock, type TextLimits, TextRenderer } from './text/text-renderer.ts';

export type { TextBlock };

export const COLUMN_GAP = 8;
export const TEXT_COLOR = '#1c2430';
export const MUTED_COLOR = '#5d6877';
export const BORDER_COLOR = '#e1e5eb';
export const HEADER_ROW_STYLE: RowStyle = {
  fontSize: 8,
  font: 'bold',
  color: MUTED_COLOR,
  borderColor: TEXT_COLOR,
};

/** The space that a table requires on a page, so that its header is not separated from its first row. */
const MIN_TABLE_HEIGHT = 60;

export interface RowStyle {
  fontSize?: number;
  font?: FontWeight;
  color?: string;
  /** The color of the row's bottom border. Omit for no border. */
  borderColor?: string;
  /** Above and below the text. */
  padding?: number;
  /** Longer cells are truncated with an ellipsis. */
  maxLines?: number;
  maxCharacters?: number;
}

export interface TableColumn {
  title: string;
  width: number;
  isRightAligned?: boolean;
}

/** All dimensions are in points. */
export interface ContentArea {
  left: number;
  width: number;
  top: number;
  bottom: number;
}

/** Lays out rows of text on A4 pages, with automatic page breaks. */
export class PdfFlow {
  readonly document: PDFKit.PDFDocument;
  readonly area: ContentArea;
  cursorY = 0;
  readonly #textRenderer: TextRenderer;
  readonly #bytes: Promise<Buffer>;
  #repeatedHeaderColumns: TableColumn[] | undefined;

  constructor(area: ContentArea, options: PDFKit.PDFDocumentOptions) {
    this.area = { ...area };
    // An empty font name prevents pdfkit from loading Helvetica.
    this.document = new PDFDocument({ size: 'A4', margin: 0, autoFirstPage: false, font: '', ...options });
    this.#textRenderer = new TextRenderer(this.document);
    this.#bytes = buffer(this.document);
  }

  layOutText(text: string, style: RowStyle, maxWidth = Number.POSITIVE_INFINITY): TextBlock {
    const { fontSize = 9, font = 'regular', maxLines = 6, maxCharacters } = style;
    const limits: TextLimits = { maxWidth, maxLines, maxCharacters };
    return this.#textRenderer.layOutText(text, { fontSize, weight: font }, limits);
  }

  drawText(block: TextBlock, left: number, top: number, color = TEXT_COLOR): void {
    this.document.fillColor(color);
    this.#textRenderer.drawText(block, left, top);
  }

  drawRule(left: number, right: number, top: number, color: string): void {
    this.document.moveTo(left, top).lineTo(right, top).lineWidth(0.5).stroke(color);
  }

  addPage(): void {
    this.document.addPage();
    this.cursorY = this.area.top;
    if (this.#repeatedHeaderColumns) this.#addHeaderRow(this.#repeatedHeaderColumns);
  }

  /** Adds a page unless `height` fits on the current one. */
  reserveHeight(height: number): void {
    if (this.cursorY + height > this.area.bottom) this.addPage();
  }

  addVerticalSpace(points: number): void {
    this.cursorY += points;
  }

  addParagraph(text: string, style: RowStyle): void {
    this.addRow([{ title: '', width: this.area.width }], [text], style);
  }

  /** Repeats the header row on each page of the table. */
  addTable(columns: TableColumn[], rows: Iterable<string[]>, totalRow?: string[], rowStyle?: RowStyle): void {
    this.reserveHeight(MIN_TABLE_HEIGHT);
    this.#addHeaderRow(columns);
    this.#repeatedHeaderColumns = columns;
    for (const cells of rows) this.addRow(columns, cells, { borderColor: BORDER_COLOR, ...rowStyle });
    if (totalRow) this.addRow(columns, totalRow, { ...rowStyle, font: 'bold' });
    this.#repeatedHeaderColumns = undefined;
  }

  addRow(columns: TableColumn[], cells: string[], style: RowStyle): void {
    const { padding = 4, color = TEXT_COLOR } = style;
    const cellLayouts = columns.map(({ width, isRightAligned }, index) => {
      // Right-aligned cells contain numbers, which must not wrap.
      const block = this.layOutText(
        cells[index] ?? '',
        style,
        isRightAligned ? undefined : width - COLUMN_GAP,
      );
      return { block, width, indent: isRightAligned ? width - block.width : 0 };
    });
    const height = Math.max(...cellLayouts.map(({ block }) => block.height)) + 2 * padding;
    this.reserveHeight(height);
    this.document.fillColor(color);
    let cursorX = this.area.left;
    for (const { block, width, indent } of cellLayouts) {
      this.#textRenderer.drawText(block, cursorX + indent, this.cursorY + padding);
      cursorX += width;
    }
    this.cursorY += height;
    if (style.borderColor) this.drawRule(this.area.left, cursorX, this.cursorY, style.borderColor);
  }

  finishDocument(): Promise<Uint8Array> {
    this.document.end();
    return this.#bytes;
  }

  #addHeaderRow(columns: TableColumn[]): void {
    const titles = columns.map(({ title }) => title);
    this.addRow(columns, titles, HEADER_ROW_STYLE);
  }
}
