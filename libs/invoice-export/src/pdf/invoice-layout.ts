import type { InvoiceContent } from '@calbus/protocol';
import {
  COLUMN_GAP,
  HEADER_ROW_STYLE,
  PdfFlow,
  type RowStyle,
  type TableColumn,
  type TextBlock,
} from '@calbus/timesheet-export/pdf-flow';
import { InvoiceFormatter } from '../invoice-formatter.ts';

/** All dimensions are in points. The left margin is within the window of a DIN 5008 envelope. */
export const LEFT = 68;
export const WIDTH = 475;
export const RIGHT = LEFT + WIDTH;
export const TOP = 52;
export const PAGE_LABEL_TOP = 808;

export const ACCENT_COLOR = '#1f4470';
export const PANEL_COLOR = '#f2f5f9';

/** An invoice's own fields are never truncated. Their schemas bound the layout cost. */
export const UNTRUNCATED: RowStyle = {
  maxLines: Number.POSITIVE_INFINITY,
  maxCharacters: Number.POSITIVE_INFINITY,
};

const LINE_GAP = 2.5;

export interface StyledText extends RowStyle {
  text: string;
}

/** Content that has been measured, and can be drawn at any position. */
export interface Box {
  height: number;
  drawAt(left: number, top: number): void;
}

export function stackBoxes(boxes: Box[]): Box {
  return {
    height: boxes.reduce((sum, { height }) => sum + height, 0),
    drawAt(left, top) {
      let cursorY = top;
      for (const box of boxes) {
        box.drawAt(left, cursorY);
        cursorY += box.height;
      }
    },
  };
}

/** The PDF/A-3b document of one invoice. */
export class InvoiceLayout extends PdfFlow {
  readonly invoice: InvoiceContent;
  readonly formatter: InvoiceFormatter;

  constructor(invoice: InvoiceContent, createdAt: Date) {
    const formatter = new InvoiceFormatter(invoice);
    const { name } = invoice.seller;
    super(
      { left: LEFT, width: WIDTH, top: TOP, bottom: PAGE_LABEL_TOP },
      {
        pdfVersion: '1.7',
        subset: 'PDF/A-3b',
        lang: invoice.locale,
        displayTitle: true,
        bufferPages: true,
        info: {
          Title: formatter.formatTitle(),
          ...(name && { Author: name }),
          Creator: 'calbus',
          CreationDate: createdAt,
        },
      },
    );
    this.invoice = invoice;
    this.formatter = formatter;
  }

  /** Returns one box per line of the wrapped text. */
  layOutLines({ text, ...style }: StyledText, width: number, align: 'left' | 'right' = 'left'): Box[] {
    return text.split('\n').flatMap((paragraph) => {
      const block = this.layOutText(paragraph, { ...UNTRUNCATED, ...style }, width);
      return block.lines.map((line): Box => {
        const lineBlock: TextBlock = { ...block, lines: [line] };
        const drawnWidth = block.isRightToLeft ? block.width : line.width;
        const indent = align === 'right' ? width - drawnWidth : 0;
        return {
          height: block.lineHeight + LINE_GAP,
          drawAt: (left, top) => this.drawText(lineBlock, left + indent, top, style.color),
        };
      });
    });
  }

  layOutStack(texts: StyledText[], width: number, align: 'left' | 'right' = 'left'): Box {
    return stackBoxes(texts.flatMap((text) => this.layOutLines(text, width, align)));
  }

  /** Returns a row with `label` in the first `labelWidth` points, and `value` in the remainder of `width`. */
  layOutField(
    label: StyledText,
    value: StyledText,
    { labelWidth, width, align }: { labelWidth: number; width: number; align?: 'right' },
  ): Box {
    const labelBox = this.layOutStack([label], labelWidth);
    const valueBox = this.layOutStack([value], width - labelWidth, align);
    return {
      height: Math.max(labelBox.height, valueBox.height),
      drawAt(left, top) {
        labelBox.drawAt(left, top);
        valueBox.drawAt(left + labelWidth, top);
      },
    };
  }

  /** Draws `box` at the cursor, on a new page if it does not fit. */
  addBox(box: Box, left = LEFT): void {
    this.reserveHeight(box.height);
    box.drawAt(left, this.cursorY);
    this.cursorY += box.height;
  }

  /** Adds text that may have line breaks, and may continue on the next page. */
  addText(text: StyledText): void {
    for (const line of this.layOutLines(text, WIDTH)) this.addBox(line);
  }

  /** Sizes each column to its widest cell plus `gap`. The column at `flexibleIndex` takes the remaining width. */
  fitColumns(
    columns: Omit<TableColumn, 'width'>[],
    rows: string[][],
    { flexibleIndex, gap, style }: { flexibleIndex: number; gap: number; style: RowStyle },
  ): TableColumn[] {
    const widths = columns.map(({ title }, index) => {
      if (index === flexibleIndex) return 0;
      const textWidth = rows.reduce(
        (width, row) => Math.max(width, this.layOutText(row[index] ?? '', style).width),
        this.layOutText(title, HEADER_ROW_STYLE).width,
      );
      return Math.ceil(textWidth) + Math.max(gap, COLUMN_GAP + 1);
    });
    const remainingWidth = widths.reduce((remainder, width) => remainder - width, WIDTH);
    return columns.map((column, index) => ({ ...column, width: widths[index] || remainingWidth }));
  }
}
