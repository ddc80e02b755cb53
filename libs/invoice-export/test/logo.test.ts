import { ApiError } from '@calbus/protocol';
import * as fc from 'fast-check';
import PDFDocument from 'pdfkit';
import { expect, it } from 'vitest';
import { assertValidLogo } from '../src/logo.ts';
import { createJpeg, createPng, VALID_LOGOS } from './fixtures.ts';

const embedImage = (image: Buffer) => new PDFDocument({ font: '' }).image(image);

it.for(Object.entries(VALID_LOGOS))('accepts a logo of type %s', ([name, logo]) => {
  expect(assertValidLogo(logo)).toBe(name.includes('PNG') ? 'image/png' : 'image/jpeg');
  expect(() => embedImage(logo)).not.toThrow();
});

it.for([
  ['an SVG file', Buffer.from('<svg/>'), /PNG or JPEG file/],
  ['an empty file', Buffer.alloc(0), /PNG or JPEG file/],
  [
    'a PNG with too many pixels',
    createPng({ width: 50_000, height: 50_000, rows: Buffer.alloc(1) }),
    /50000 × 50000/,
  ],
  ['a PNG with more data than its size', createPng({ rows: Buffer.alloc(1_000_000) }), /corrupt/],
  ['a PNG with less data than its size', createPng({ rows: Buffer.alloc(20) }), /corrupt/],
  ['a PNG with an unknown filter', createPng({ rows: Buffer.alloc(34, 9) }), /corrupt/],
  ['an indexed PNG without a palette', createPng({ colorType: 3, rows: Buffer.alloc(10) }), /corrupt/],
  ['a true-color PNG with a palette', createPng({ extraChunks: { PLTE: Buffer.alloc(3) } }), /palette/],
  ['a CMYK JPEG', createJpeg({ channelCount: 4 }), /CMYK/],
  ['an arithmetic-coded JPEG', createJpeg({ frameMarker: 0xc9 }), /baseline or progressive/],
] as const)('rejects %s', ([, logo, message]) => {
  expect(() => assertValidLogo(logo)).toThrow(
    expect.objectContaining({ status: 400, message: expect.stringMatching(message) }),
  );
});

it('rejects every truncation of a valid image', () => {
  for (const logo of Object.values(VALID_LOGOS)) {
    for (let length = 0; length < logo.length; length++)
      expect(() => assertValidLogo(logo.subarray(0, length))).toThrow(ApiError);
  }
});

it('accepts a mutated image only if pdfkit can embed it', () => {
  const logos = fc.constantFrom(...Object.values(VALID_LOGOS));
  const property = fc.property(logos, fc.nat(), fc.nat(255), (original, index, byte) => {
    const logo = Buffer.from(original);
    logo[index % logo.length] = byte;
    try {
      assertValidLogo(logo);
    } catch (error) {
      expect(error).toBeInstanceOf(ApiError);
      return;
    }
    expect(() => embedImage(logo)).not.toThrow();
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
