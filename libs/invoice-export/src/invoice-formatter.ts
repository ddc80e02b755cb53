import {
  INVOICE_LANGUAGES,
  type InvoiceContent,
  type InvoiceLine,
  type PostalAddress,
} from '@calbus/protocol';
import { getCurrencyDecimals } from '@calbus/timesheet';
import { getLastDate } from '@calbus/timesheet-export/display-values';
import { getSign, isPaymentDue } from './document-content.ts';
import { LABELS, type Labels } from './labels.ts';

/** Exceeds the decimal places of every input, so that Intl never rounds. */
const MAX_FRACTION_DIGITS = 20;

/** Countries whose addresses have the postal code after the city and region. */
const TRAILING_POSTAL_CODE_COUNTRIES = new Set(['AU', 'CA', 'GB', 'IE', 'IN', 'JP', 'NZ', 'SG', 'US', 'ZA']);

export const joinParts = (parts: (string | null | undefined | false)[], separator: string): string =>
  parts.filter(Boolean).join(separator);

/** Formats the values of one invoice in its locale. */
export class InvoiceFormatter {
  readonly labels: Labels;
  readonly #invoice: InvoiceContent;
  readonly #dateFormat: Intl.DateTimeFormat;
  readonly #numberFormats = new Map<string, Intl.NumberFormat>();

  constructor(invoice: InvoiceContent) {
    this.#invoice = invoice;
    this.labels = LABELS[INVOICE_LANGUAGES.find((language) => invoice.locale.startsWith(language)) ?? 'en'];
    this.#dateFormat = new Intl.DateTimeFormat(invoice.locale, { dateStyle: 'medium', timeZone: 'UTC' });
  }

  formatDate(date: string): string {
    return this.#dateFormat.format(new Date(date));
  }

  formatPeriod(): string {
    const { from } = this.#invoice;
    return [...new Set([from, getLastDate(this.#invoice)])].map((date) => this.formatDate(date)).join(' – ');
  }

  /** Intl formats a decimal string exactly, at any length. */
  formatDecimal(decimal: string, options: Intl.NumberFormatOptions = {}): string {
    return this.#numberFormats
      .getOrInsertComputed(
        JSON.stringify(options),
        () =>
          new Intl.NumberFormat(this.#invoice.locale, {
            maximumFractionDigits: MAX_FRACTION_DIGITS,
            ...options,
          }),
      )
      .format(decimal as Intl.StringNumericLiteral);
  }

  formatMoney(decimal: string): string {
    const { currency } = this.#invoice;
    const minimumFractionDigits = getCurrencyDecimals(currency);
    return this.formatDecimal(decimal, {
      minimumFractionDigits,
      ...(currency && { style: 'currency', currency }),
    });
  }

  formatQuantity({ quantity, unit }: InvoiceLine): string {
    return this.formatDecimal(quantity, unit === 'unit' ? {} : { style: 'unit', unit, unitDisplay: 'long' });
  }

  formatVatRate(): string {
    return this.formatDecimal(this.#invoice.vatRate, { style: 'unit', unit: 'percent' });
  }

  /** Returns "Invoice 2026-0001", or "Invoice (Draft)". */
  formatTitle(): string {
    const { type, number } = this.#invoice;
    const { invoice, creditNote, draft } = this.labels;
    return `${type === 'invoice' ? invoice : creditNote} ${number ?? `(${draft})`}`;
  }

  /** Returns one sentence that states what the buyer must pay, or which invoice is cancelled. */
  formatPaymentTerms(): string {
    const { creditedInvoice, totalAmount, dueDate } = this.#invoice;
    const { labels } = this;
    if (creditedInvoice)
      return labels.formatCancellation(creditedInvoice.number, this.formatDate(creditedInvoice.issueDate));
    if (isPaymentDue(this.#invoice))
      return labels.formatPaymentTerms(this.formatMoney(totalAmount), this.formatDate(dueDate));
    return getSign(totalAmount) < 0 ? labels.refundDue : labels.nothingDue;
  }

  /** Includes the country only if the seller's differs from the buyer's. */
  formatAddressLines({
    street,
    line2,
    postalCode,
    city,
    region,
    country = '',
  }: PostalAddress = {}): string[] {
    const { seller, buyer, locale } = this.#invoice;
    const cityLines = TRAILING_POSTAL_CODE_COUNTRIES.has(country)
      ? [joinParts([joinParts([city, region], ', '), postalCode], ' ')]
      : [joinParts([postalCode, city], ' '), region];
    const isInternational = seller.address?.country !== buyer.address?.country;
    const countryName =
      country && isInternational ? new Intl.DisplayNames(locale, { type: 'region' }).of(country) : undefined;
    return [street, line2, ...cityLines, countryName].filter((line): line is string => Boolean(line));
  }
}
