import type { InvoiceContent, TimesheetClient } from '@calbus/protocol';
import { calculatePercentage } from '@calbus/timesheet';
import { formatAmount, normalizeDecimal } from './decimal.ts';
import { getTranslations } from './translations.ts';

type VatFields = Pick<
  InvoiceContent,
  'netAmount' | 'vatCategory' | 'vatRate' | 'vatNote' | 'vatAmount' | 'totalAmount'
>;

/** VAT is rounded once, half away from zero, on the net amount. */
export function calculateVat(
  netMinorUnits: bigint,
  client: Pick<TimesheetClient, 'vatCategory' | 'vatRate' | 'vatNote'>,
  { currency, locale }: Pick<InvoiceContent, 'currency' | 'locale'>,
): VatFields {
  const configuredRate = normalizeDecimal(client.vatRate ?? '0');
  const vatCategory = client.vatCategory ?? (configuredRate === '0' ? null : 'S');
  const vatRate = vatCategory === 'S' ? configuredRate : '0';
  const standardNote = vatCategory && getTranslations(locale).vatNotes[vatCategory];
  const vatMinorUnits = calculatePercentage(netMinorUnits, vatRate);
  return {
    netAmount: formatAmount(netMinorUnits, currency),
    vatCategory,
    vatRate,
    vatNote: standardNote ? (client.vatNote ?? standardNote) : null,
    vatAmount: formatAmount(vatMinorUnits, currency),
    totalAmount: formatAmount(netMinorUnits + vatMinorUnits, currency),
  };
}
