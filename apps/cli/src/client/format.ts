import type { PostalAddress } from '@calbus/protocol';

export const formatMoney = (amount: string, currency?: string | null): string =>
  currency ? `${amount} ${currency}` : amount;

export const formatCount = (count: number, singular: string, plural = `${singular}s`): string =>
  `${count} ${count === 1 ? singular : plural}`;

export const formatEntryCount = (entryCount: number): string => formatCount(entryCount, 'entry', 'entries');

export const joinNonEmpty = (parts: (string | null | undefined | false)[], separator = ', '): string =>
  parts.filter(Boolean).join(separator);

export const formatAssignment = ({ client, project }: { client: string | null; project?: string | null }) =>
  joinNonEmpty([client ?? '(unassigned)', project], ' / ');

export function formatAddress({
  street,
  line2,
  postalCode,
  city,
  region,
  country,
}: PostalAddress = {}): string {
  return joinNonEmpty([street, line2, joinNonEmpty([postalCode, city], ' '), region, country]);
}

/** Quotes `text` for a POSIX shell, so that a suggested command can be pasted. */
export const quoteArgument = (text: string): string =>
  /^[\p{L}\p{N}][\p{L}\p{N}._/-]*$/u.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
