import { formatInvoiceNumber, formatNumberPrefix, type InvoiceNumbering } from '@calbus/protocol';

export interface InvoiceNumber {
  number: string;
  /** The part of `number` before the sequence number. */
  prefix: string;
  sequenceNumber: number;
}

/** Sequence numbers of the user's invoices and credit notes. Each is null if there is no such document. */
export interface UsedSequenceNumbers {
  /** That of the document that was issued last. */
  latest: number | null;
  /** The highest with an issue date in the new document's year. */
  highestInYear: number | null;
  /** The highest with the new document's prefix. */
  highestWithPrefix: number | null;
}

/** A new pattern continues the sequence, and `first` applies only while no document has been issued. */
export function getNextNumber(
  numbering: InvoiceNumbering,
  issueDate: string,
  { latest, highestInYear, highestWithPrefix }: UsedSequenceNumbers,
): InvoiceNumber {
  const { first = 1, restartYearly } = numbering;
  const previous = restartYearly ? (highestInYear ?? 0) : (latest ?? 0);
  // A return to an earlier pattern after a yearly restart would otherwise repeat that pattern's numbers.
  const sequenceNumber = latest === null ? first : Math.max(previous, highestWithPrefix ?? 0) + 1;
  const prefix = formatNumberPrefix(numbering, issueDate);
  return { number: formatInvoiceNumber(numbering, issueDate, sequenceNumber), prefix, sequenceNumber };
}
