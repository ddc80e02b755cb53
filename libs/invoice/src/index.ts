export { buildCreditNote, negateFigures } from './build-credit-note.ts';
export { buildInvoice, type InvoiceRequest, MAX_APPENDIX_ENTRIES } from './build-invoice.ts';
export { normalizeDecimal } from './decimal.ts';
export { getNextNumber, type InvoiceNumber } from './numbering.ts';
export { calculateBalance, type InvoiceState, validatePayment } from './payments.ts';
export type { BillingPeriod } from './period-problems.ts';
export { calculateReceivables, calculateRevenue, calculateVatTotals } from './summary.ts';
