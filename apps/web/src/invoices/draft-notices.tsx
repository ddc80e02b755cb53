import type { Invoice, InvoiceProblem } from '@calbus/protocol';
import { Button } from '@mantine/core';
import { useEffect, useEffectEvent } from 'react';
import { Link } from 'wouter';
import { useAction } from '../api/use-action.ts';
import { ClientForm } from '../billing/client-form.tsx';
import type { FixProps } from '../billing/fix-options.ts';
import { openSellerDialog } from '../billing/seller-form.tsx';
import { useSettings } from '../billing/settings.ts';
import { formatPlural } from '../format/numbers.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { getTagClientNames } from '../timesheet/tags.ts';
import { useTimesheet } from '../timesheet/use-timesheet.ts';
import { openDialog } from '../ui/dialog-form.tsx';
import { Notice } from '../ui/notice.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { getTimesheetUrl } from './billed-period.ts';
import { recalculateDraft } from './drafts.ts';
import { summarizeProblems, toFormErrors } from './problem-texts.ts';

/** Listing a client can change how title tags assign time, so the form needs the timesheet's tags. */
function UnlistedClientForm({ draft, ...fixProps }: FixProps & { draft: Invoice }) {
  return (
    <QueryBoundary query={useTimesheet(draft, undefined)}>
      {(timesheet) => (
        <ClientForm name={draft.client} tagClientNames={getTagClientNames(timesheet)} {...fixProps} />
      )}
    </QueryBoundary>
  );
}

/** Lists the `problems` and `blockingReview` of `draft`, with the action that resolves each. */
export function DraftNotices({ draft }: { draft: Invoice }) {
  const { problems, blockingReview, seller } = draft;
  const canWrite = useCanWrite();
  const settings = useSettings().data;
  const recalculateMutation = useAction((target: Invoice) => recalculateDraft(target), {
    invalidatedTopics: ['invoices'],
  });
  // A draft stores its problems and review items, which the user may have resolved on another screen.
  const recalculateBlockedDraft = useEffectEvent(() => {
    if (canWrite && problems.length + blockingReview.length > 0) recalculateMutation.mutate(draft);
  });
  useEffect(() => recalculateBlockedDraft(), []);

  function openClientDialog(fixProps: FixProps): void {
    const client = settings?.clients.find(({ id }) => id === draft.clientId);
    openDialog(
      `Edit ${client?.name ?? draft.client}`,
      client ? (
        <ClientForm name={client.name} {...fixProps} />
      ) : (
        <UnlistedClientForm draft={draft} {...fixProps} />
      ),
    );
  }

  function renderPartyNotice(
    party: string,
    title: string,
    buttonLabel: string,
    openForm: (props: FixProps) => void,
  ) {
    const partyProblems = problems.filter(({ field }) => field.startsWith(`${party}.`));
    if (partyProblems.length === 0) return null;
    const fixProps = {
      initialErrors: toFormErrors(partyProblems),
      onSaved: () => recalculateMutation.mutate(draft),
    };
    const fixButton = (
      <Button
        size="xs"
        loading={recalculateMutation.isPending || !settings}
        onClick={() => openForm(fixProps)}
      >
        {buttonLabel}
      </Button>
    );
    return (
      <Notice color="yellow" action={canWrite && fixButton}>
        <b>{title}</b> {summarizeProblems(partyProblems)}
      </Notice>
    );
  }

  const isGeneralProblem = ({ field }: InvoiceProblem) => !/^(seller|client)\./.test(field);
  const hasPaymentDetails = Boolean(seller.iban || seller.paymentUrl || seller.footer);
  const paymentDetailsButton = (
    <Button
      size="xs"
      variant="default"
      onClick={() => openSellerDialog({ onSaved: () => recalculateMutation.mutate(draft) })}
    >
      Add payment details
    </Button>
  );
  const reviewButton = (
    <Button size="xs" variant="default" component={Link} href={getTimesheetUrl(draft)}>
      Review in the timesheet
    </Button>
  );
  return (
    <>
      {renderPartyNotice('seller', 'Your details.', 'Complete your details', openSellerDialog)}
      {renderPartyNotice('client', `${draft.client}.`, 'Complete the client', openClientDialog)}
      {problems.some(isGeneralProblem) && (
        <Notice color="yellow">{summarizeProblems(problems.filter(isGeneralProblem))}</Notice>
      )}
      {blockingReview.length > 0 && (
        <Notice color="yellow" action={reviewButton}>
          <b>{formatPlural(blockingReview.length, 'review item is', 'review items are')} still open,</b> so
          the total may be wrong.
        </Notice>
      )}
      {problems.length === 0 && !hasPaymentDetails && (
        <Notice action={canWrite && paymentDetailsButton}>
          This invoice does not say how to pay you. Add an IBAN or a payment link.
        </Notice>
      )}
    </>
  );
}
