// Imports nothing, so that the web app can show an example number without bundling zod.

/** The fields of `InvoiceNumbering` that determine how a number is formatted. */
interface NumberFormat {
  pattern?: string | undefined;
  first?: number | undefined;
}

export const DEFAULT_NUMBER_PATTERN = '{YYYY}-{NNNN}';

const SEQUENCE_PLACEHOLDER = /\{(N+)\}$/;

/** Returns the part of an invoice number before its sequence number. */
export function formatNumberPrefix(
  { pattern = DEFAULT_NUMBER_PATTERN }: NumberFormat,
  issueDate: string,
): string {
  return pattern
    .replace(SEQUENCE_PLACEHOLDER, '')
    .replaceAll('{YYYY}', issueDate.slice(0, 4))
    .replaceAll('{YY}', issueDate.slice(2, 4))
    .replaceAll('{MM}', issueDate.slice(5, 7));
}

/** `sequenceNumber` defaults to that of the user's first invoice. */
export function formatInvoiceNumber(
  numbering: NumberFormat,
  issueDate: string,
  sequenceNumber = numbering.first ?? 1,
): string {
  const digitCount = SEQUENCE_PLACEHOLDER.exec(numbering.pattern ?? DEFAULT_NUMBER_PATTERN)?.[1]?.length ?? 1;
  return formatNumberPrefix(numbering, issueDate) + String(sequenceNumber).padStart(digitCount, '0');
}
