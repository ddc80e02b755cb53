import { crc32, deflateSync } from 'node:zlib';
import type { InvoiceContent, InvoiceLine, Seller, TimesheetEntry } from '@calbus/protocol';
import { type InvoiceRenderInput, loadInvoiceRenderer } from '../src/index.ts';

export const SELLER: Seller = {
  name: 'Example Consulting',
  address: { street: '1 Example St', postalCode: '10115', city: 'Berlin', country: 'DE' },
  vatId: 'DE123456789',
  taxNumber: '12/345/67890',
  email: 'me@example.com',
  phone: '+49 30 23125 000',
  iban: 'DE02120300000000202051',
  bic: 'BYLADEM1001',
  footer: 'Late payments bear interest at the statutory rate.',
};

export function createLine(
  description: string,
  quantity: string,
  price: string,
  amount: string,
  unit: InvoiceLine['unit'] = 'hour',
): InvoiceLine {
  return { type: 'time', description, project: null, quantity, unit, price, amount };
}

export function createInvoice(overrides: Partial<InvoiceContent> = {}): InvoiceContent {
  return {
    number: '2026-0001',
    type: 'invoice',
    client: 'Acme',
    clientId: 'acme',
    from: '2026-03-01',
    to: '2026-04-01',
    currency: 'EUR',
    locale: 'en-GB',
    issueDate: '2026-04-02',
    dueDate: '2026-04-16',
    seller: SELLER,
    buyer: {
      name: 'Acme GmbH',
      address: { street: '2 Example St', postalCode: '20095', city: 'Hamburg', country: 'DE' },
      vatId: 'DE987654321',
      reference: 'PO-4711',
    },
    note: null,
    appendix: false,
    lines: [
      createLine('Website', '12.5', '120.50', '1506.25'),
      createLine('Workshop', '1.5', '960.00', '1440.00', 'day'),
      createLine('Included time', '2', '0.00', '0.00'),
      createLine('Discount', '-1', '146.25', '-146.25', 'unit'),
    ],
    netAmount: '2800.00',
    vatCategory: 'S',
    vatRate: '19',
    vatNote: null,
    vatAmount: '532.00',
    totalAmount: '3332.00',
    creditedInvoice: null,
    ...overrides,
  };
}

export const CREDIT_NOTE = createInvoice({
  number: '2026-0002',
  type: 'credit_note',
  lines: [
    createLine('Website', '-12.5', '120.50', '-1506.25'),
    createLine('Workshop', '-1.5', '960.00', '-1440.00', 'day'),
    createLine('Included time', '-2', '0.00', '0.00'),
    createLine('Discount', '1', '146.25', '146.25', 'unit'),
  ],
  issueDate: '2026-04-20',
  netAmount: '-2800.00',
  vatAmount: '-532.00',
  totalAmount: '-3332.00',
  creditedInvoice: { id: 'first', number: '2026-0001', issueDate: '2026-04-02' },
});

export function createEntry(overrides: Partial<TimesheetEntry> = {}): TimesheetEntry {
  return {
    id: 'entry',
    date: '2026-03-02',
    start: '2026-03-02T08:00:00Z',
    end: '2026-03-02T09:30:00Z',
    title: 'Planning',
    client: 'Acme',
    project: null,
    billable: true,
    minutes: 90,
    overlapMinutes: 0,
    billedMinutes: 90,
    rate: '120.50',
    amount: '180.75',
    currency: 'EUR',
    flags: [],
    occurrence: null,
    adjustment: null,
    manualEntryId: null,
    ...overrides,
  };
}

export async function renderFiles(invoice: InvoiceContent, input: Partial<InvoiceRenderInput> = {}) {
  const { renderInvoiceFiles } = await loadInvoiceRenderer();
  const createdAt = new Date('2026-04-02T10:00:00Z');
  return renderInvoiceFiles({ invoice, logo: null, timesheet: null, createdAt, ...input });
}

export interface PngOptions {
  width?: number;
  height?: number;
  bitDepth?: number;
  colorType?: number;
  isInterlaced?: boolean;
  /** The uncompressed image data. Defaults to transparent black RGBA rows. */
  rows?: Buffer;
  extraChunks?: Record<string, Buffer>;
}

export function createPng(options: PngOptions = {}): Buffer {
  const { width = 4, height = 2, bitDepth = 8, colorType = 6, isInterlaced = false } = options;
  const { rows = Buffer.alloc(height * (1 + 4 * width)), extraChunks } = options;
  const encodeUint32 = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const headerFlags = Buffer.from([bitDepth, colorType, 0, 0, Number(isInterlaced)]);
  const header = Buffer.concat([encodeUint32(width), encodeUint32(height), headerFlags]);
  const chunks = Object.entries({
    IHDR: header,
    ...extraChunks,
    IDAT: deflateSync(rows),
    IEND: Buffer.alloc(0),
  });
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    ...chunks.flatMap(([type, data]) => {
      const body = Buffer.concat([Buffer.from(type), data]);
      return [encodeUint32(data.length), body, encodeUint32(crc32(body))];
    }),
  ]);
}

/** Returns a JPEG of one grey 8 × 8 block per channel. `width` and `frameMarker` change only its header. */
export function createJpeg({ channelCount = 3, width = 8, frameMarker = 0xc0 } = {}): Buffer {
  const createSegment = (marker: number, data: number[]) => [0xff, marker, 0, data.length + 2, ...data];
  const channelIds = Array.from({ length: channelCount }, (_, index) => index + 1);
  // The only code, a zero bit, means "no difference" in the DC table and "end of block" in the AC table.
  const huffmanTable = [1, ...Array(16).fill(0)];
  const frame = [
    8,
    0,
    8,
    width >> 8,
    width & 0xff,
    channelCount,
    ...channelIds.flatMap((id) => [id, 0x11, 0]),
  ];
  return Buffer.from([
    ...[0xff, 0xd8],
    ...createSegment(0xdb, [0, ...Array(64).fill(1)]),
    ...createSegment(frameMarker, frame),
    ...createSegment(0xc4, [0x00, ...huffmanTable, 0x10, ...huffmanTable]),
    ...createSegment(0xda, [channelCount, ...channelIds.flatMap((id) => [id, 0]), 0, 63, 0]),
    ...[0xff >> (2 * channelCount), 0xff, 0xd9],
  ]);
}

/** One image for each way in which pdfkit embeds one. */
export const VALID_LOGOS = {
  'RGBA PNG': createPng(),
  '16-bit grey PNG': createPng({ colorType: 0, bitDepth: 16, rows: Buffer.alloc(2 * (1 + 4 * 2)) }),
  'indexed PNG with transparency': createPng({
    colorType: 3,
    bitDepth: 1,
    rows: Buffer.from([0, 0xa0, 0, 0x50]),
    extraChunks: { PLTE: Buffer.from([0, 0, 0, 255, 0, 0]), tRNS: Buffer.from([0]) },
  }),
  'interlaced RGB PNG': createPng({ colorType: 2, isInterlaced: true, rows: Buffer.alloc(4 + 4 + 7 + 13) }),
  'RGB JPEG': createJpeg(),
  'grey JPEG': createJpeg({ channelCount: 1 }),
};
