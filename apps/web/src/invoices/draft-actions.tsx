import type { Invoice } from '@calbus/protocol';
import { Button } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { FileDown, Pencil, RefreshCw } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { formatMoney } from '../format/numbers.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { openDialog } from '../ui/dialog-form.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { RemoveButton } from '../ui/remove-button.tsx';
import { saveFile } from '../ui/save-file.ts';
import { recalculateDraft } from './drafts.ts';
import { EditDraftForm } from './edit-draft-form.tsx';
import { IssueForm } from './issue-form.tsx';

export function DraftActions({ draft }: { draft: Invoice }) {
  const { id } = draft;
  const downloadMutation = useAction(async () =>
    saveFile(await api.download('getInvoice', { id, format: 'pdf' }), 'draft.pdf'),
  );
  const recalculateMutation = useAction(() => recalculateDraft(draft), {
    invalidatedTopics: ['invoices'],
    onSuccess: ({ totalAmount, currency }) =>
      notifications.show({ message: `Recalculated. The total is ${formatMoney(totalAmount, currency)}.` }),
  });
  // The confirmation has current figures, dates and review items.
  const confirmMutation = useAction(() => recalculateDraft(draft), {
    invalidatedTopics: ['invoices'],
  });
  const confirmIssue = () =>
    confirmMutation.mutate(undefined, {
      onSuccess: (currentDraft) =>
        currentDraft.problems.length === 0 &&
        openDialog('Issue this invoice?', <IssueForm previewedDraft={draft} initialDraft={currentDraft} />),
    });

  async function deleteDraft(): Promise<void> {
    await api.deleteDraftInvoice({ id });
    navigate('/app/invoices', { replace: true });
  }

  const downloadButton = (
    <Button
      variant="default"
      leftSection={<FileDown />}
      loading={downloadMutation.isPending}
      onClick={() => downloadMutation.mutate()}
    >
      Draft PDF
    </Button>
  );
  if (!useCanWrite()) return downloadButton;
  return (
    <>
      <RemoveButton
        actionLabel="Delete"
        name="this draft"
        confirmMessage="It has no number, so it leaves no gap. Your timesheet stays as it is."
        invalidatedTopics={['invoices']}
        removeItem={deleteDraft}
      />
      <IconButton
        label="Recalculate from the timesheet"
        loading={recalculateMutation.isPending}
        onClick={() => recalculateMutation.mutate()}
      >
        <RefreshCw />
      </IconButton>
      <IconButton
        label="Edit this draft"
        onClick={() => openDialog('Edit this draft', <EditDraftForm draft={draft} />)}
      >
        <Pencil />
      </IconButton>
      {downloadButton}
      <Button disabled={draft.problems.length > 0} loading={confirmMutation.isPending} onClick={confirmIssue}>
        Issue
      </Button>
    </>
  );
}
