import { CalbusError, type Params } from '@calbus/client';
import type { Invoice, Period } from '@calbus/protocol';
import { api } from '../api/client.ts';
import { isEqualJson } from '../billing/settings.ts';

type DraftChanges = Partial<Omit<Params<'replaceDraftInvoice'>, 'id' | 'client'>>;

/** Calculates `draft` again from the current timesheet and settings. It keeps the options that `changes` omits. */
export async function recalculateDraft(draft: Invoice, changes: DraftChanges = {}): Promise<Invoice> {
  const { id, clientId, from, to, draftOptions } = draft;
  // The client may have been renamed or removed.
  const { clients } = await api.getTimesheetSettings();
  const client = clients.find((candidate) => candidate.id === clientId)?.name ?? draft.client;
  return (await api.replaceDraftInvoice({ id, client, from, to, ...draftOptions, ...changes })).invoice;
}

/** Recalculates the draft that has the same client and period, so that a repeated request adds no second one. */
export async function createDraft(client: string, { from, to }: Period): Promise<Invoice> {
  const drafts = await api.all('listInvoices', { status: 'draft', client });
  const draft = drafts.find((candidate) => candidate.from === from && candidate.to === to);
  return draft ? recalculateDraft(draft) : (await api.addInvoice({ client, from, to, draft: true })).invoice;
}

/**
 * Issues `displayedDraft` and returns the invoice. If its content has changed, or the API requires a review, issues
 * nothing and returns the current draft.
 */
export async function issueDraft(displayedDraft: Invoice, acknowledge: boolean): Promise<Invoice> {
  const { id, totalAmount: expectedTotalAmount } = displayedDraft;
  const { invoice: storedInvoice } = await api.getInvoice({ id });
  // An attempt whose response was lost may have issued it, or another tab may have recalculated it.
  if (!isEqualJson(storedInvoice, displayedDraft)) return storedInvoice;
  try {
    return (await api.issueInvoice({ id, acknowledge, expectedTotalAmount })).invoice;
  } catch (error) {
    if (error instanceof CalbusError && ['draft_outdated', 'review_required'].includes(error.code))
      // Another tab may have changed the draft's options.
      return recalculateDraft((await api.getInvoice({ id })).invoice);
    throw error;
  }
}
