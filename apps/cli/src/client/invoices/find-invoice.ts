import type { Client } from '@calbus/client';
import type { Invoice, Period } from '@calbus/protocol';
import { toShortId } from '../find-calendar.ts';

/** Returns what identifies `invoice` in a command: its number, or the short ID of a draft. */
export const getInvoiceReference = ({ number, id }: Invoice): string => number ?? toShortId(id);

/** Matches `reference` against each number, then against each ID and short ID. Throws unless exactly one matches. */
export async function findInvoice(client: Client, reference: string): Promise<Invoice> {
  if (/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(reference))
    return (await client.getInvoice({ id: reference })).invoice;
  let matches = reference.trim() ? await client.all('listInvoices', { number: reference }) : [];
  if (matches.length === 0 && /^[0-9a-f]{8}$/.test(reference))
    matches = (await client.all('listInvoices')).filter(({ id }) => toShortId(id) === reference);
  const [match, ...otherMatches] = matches;
  if (match && otherMatches.length === 0) return match;
  throw new Error(
    `"${reference}" does not identify an invoice. \`calbus invoices\` shows their numbers and IDs.`,
  );
}

export async function findDraft(
  client: Client,
  clientName: string,
  period: Period,
): Promise<Invoice | undefined> {
  const drafts = await client.all('listInvoices', { client: clientName, status: 'draft' });
  return drafts.find(({ from, to }) => from === period.from && to === period.to);
}
