import PDFDocument from 'pdfkit';
import { extractText } from 'unpdf';
import { describe, expect, it } from 'vitest';
import { buildTestTimesheet, createAcmeClient, createOccurrence } from '../../timesheet/test/fixtures.ts';
import { exportTimesheet } from '../src/index.ts';
import { isolateText } from '../src/text/bidi.ts';
import type { FontWeight } from '../src/text/font-catalog.ts';
import { RIGHT_TO_LEFT_FEATURES } from '../src/text/font-set.ts';
import { type TextLine, TextRenderer } from '../src/text/text-renderer.ts';

const renderer = new TextRenderer(new PDFDocument());

function layOutLines(text: string, { maxWidth = 1000, maxLines = 6, weight = 'regular' as FontWeight } = {}) {
  return renderer.layOutText(text, { fontSize: 10, weight }, { maxWidth, maxLines }).lines;
}

/** Returns the glyphs in left-to-right order. */
const shapeLine = ({ runs }: TextLine) =>
  runs.flatMap(
    ({ font, text, level }) => font.layout(text, level % 2 ? RIGHT_TO_LEFT_FEATURES : undefined).glyphs,
  );

const getVisualText = (line: TextLine) =>
  String.fromCodePoint(...shapeLine(line).flatMap(({ codePoints }) => codePoints));
const getRunText = ({ runs }: TextLine) => runs.map(({ text }) => text).join('');
const reverseText = (text: string) => [...text].reverse().join('');

describe.for(['regular', 'bold'] as const)('%s weight', (weight) => {
  it.for([
    ['与客户讨论进度（第二阶段）。', 'noto-sans-sc'],
    ['與客戶討論專案進度，確認', 'noto-sans-tc'],
    ['お客様との打ち合わせ「直接」', 'noto-sans-jp'],
    ['営業会議', 'noto-sans-jp'],
    ['고객과의 회의'.normalize('NFD'), 'noto-sans-kr'],
    ['ग्राहक के साथ समीक्षा', 'noto-sans-devanagari'],
    ['ประชุมกับลูกค้าที่ญี่ปุ่น', 'noto-sans-thai'],
    ['مُراجعة ١٢٣ ٹیم کے ساتھ', 'noto-sans-arabic'],
    ['שָׁלוֹם', 'DejaVu'],
    ['Tiếng Việt, Ελληνικά, Łódź €', 'DejaVu'],
  ])('has a glyph for every character of %s, from %s', ([text, expectedFamily]) => {
    const [line] = layOutLines(text, { weight });
    expect(shapeLine(line).map(({ id }) => id)).not.toContain(0);
    expect(getRunText(line)).not.toContain('\uFFFD');
    for (const { font } of line.runs.filter((run) => run.text.trim()))
      expect(font.postscriptName).toContain(expectedFamily);
  });
});

it('replaces an unsupported character with U+FFFD, and removes emoji', () => {
  expect(layOutLines(`ক: ${isolateText('🗓️ 1️⃣ 👩‍💻')}`).map(getRunText)).toEqual(['\uFFFD: 1']);
});

it('joins Arabic letters, and moves a Devanagari vowel sign before its consonant', () => {
  const getGlyphIds = (text: string) => shapeLine(layOutLines(text)[0]).map(({ id }) => id);
  expect(new Set([...getGlyphIds('ههه'), ...getGlyphIds('ه')]).size).toBe(4);
  expect(getGlyphIds('कि')).toEqual([expect.any(Number), ...getGlyphIds('क')]);
});

it.for([
  ['שלום עולם', [reverseText('שלום עולם')]],
  ['Call שלום עולם today', ['Call ', reverseText('שלום עולם'), ' today']],
  ['עם Acme Ltd (שלב 12)!', ['!(12 ', reverseText('שלב'), ') Acme Ltd ', reverseText('עם')]],
  ['عمل [v2] ١٢٣', ['١٢٣', ' [v2] ', reverseText('عمل')]],
  [`${isolateText('שלום!')} · 1 March`, ['!', reverseText('שלום'), ' · 1 March']],
  [`${isolateText('\u2069\u202Eabc')} def`, ['cba def']],
] as const)('orders %s from left to right', ([text, expectedParts]) => {
  expect(layOutLines(text).map(getVisualText)).toEqual([expectedParts.join('')]);
});

it('measures a cached right-to-left run with the same width', () => {
  const [firstWidth, secondWidth] = [100, 200].map(
    (maxWidth) => layOutLines('ميزانية', { maxWidth })[0].width,
  );
  expect(secondWidth).toBe(firstWidth);
});

it('wraps right-to-left text in logical order, with the ellipsis on the left', () => {
  expect(layOutLines('אחת שתיים שלוש ארבע חמש שש', { maxWidth: 62, maxLines: 2 }).map(getVisualText)).toEqual(
    ['אחת שתיים', 'שלוש ארבע…'].map(reverseText),
  );
});

it.for([
  ['确认时间。然后', ['确认时', '间。然后']],
  ['일정 프로젝트', ['일정', '프로젝트']],
  ['ประชุมโครงการ', ['ประชุม', 'โครงการ']],
  ['mmmmmm', ['mmmm', 'mm']],
] as const)('wraps %s as %j', ([text, expectedLines]) => {
  expect(layOutLines(text, { maxWidth: 41 }).map(getRunText)).toEqual(expectedLines);
});

async function exportPdf(client: string, project: string, title: string, author: string) {
  const occurrence = createOccurrence(`[${client}][${project}] ${title}`, '03-02T09:00', '10:00');
  const timesheet = await buildTestTimesheet([occurrence], {
    author,
    clients: [createAcmeClient({ name: client })],
  });
  return Buffer.from((await exportTimesheet(timesheet, 'pdf')).bytes);
}

it('prints the client, project, title and author with fallback fonts', async () => {
  const texts = ['株式会社さくら', '프로젝트', '讨论进度', 'שלום'] as const;
  const { text: pages } = await extractText(new Uint8Array(await exportPdf(...texts)));
  for (const text of texts) expect(pages[0]).toContain(text);
});

it('embeds only the primary font in a Latin PDF', async () => {
  const pdfSource = (await exportPdf('Acme', 'Site', 'Møde', 'Example')).toString('latin1');
  expect(new Set(pdfSource.match(/(?<=\/FontName \/\w+\+)\S+/g))).toEqual(
    new Set(['DejaVuSansCondensed', 'DejaVuSansCondensed-Bold']),
  );
});
