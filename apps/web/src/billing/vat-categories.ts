import type { VatCategory } from '@calbus/protocol';

export const VAT_CATEGORIES: Record<VatCategory, { label: string; description: string }> = {
  S: { label: 'Charge VAT', description: 'Usual for a client in your own country.' },
  AE: {
    label: 'Reverse charge',
    description: 'The client accounts for the VAT, as a business in another EU country does.',
  },
  E: { label: 'Exempt from VAT', description: 'You or the service are exempt, as a small business may be.' },
  Z: { label: 'Zero-rated', description: 'VAT applies, at a rate of 0%.' },
  O: { label: 'Outside the scope of VAT', description: 'Usual for a client outside your VAT area.' },
};

/** Returns "VAT 19%", or the reason why no VAT is charged. */
export const formatVat = (category: VatCategory, rate: string): string =>
  category === 'S' ? `VAT ${rate}%` : VAT_CATEGORIES[category].label;
