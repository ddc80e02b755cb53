import type { Period } from '@calbus/protocol';
import { Autocomplete, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useEffect, useEffectEvent } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { useSettings } from '../billing/settings.ts';
import { validateText } from '../billing/validators.ts';
import { addToDate, getStartOfMonth, getToday, parseDateParam } from '../format/dates.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { parsePeriod } from '../timesheet/period.ts';
import { getClientNames } from '../timesheet/totals.ts';
import { useTimesheet } from '../timesheet/use-timesheet.ts';
import { closeDialog, DialogForm, openDialog } from '../ui/dialog-form.tsx';
import { useUrlState } from '../ui/use-url-state.ts';
import { createDraft } from './drafts.ts';
import { PERIOD_VALIDATORS, PeriodFields, toPeriod, toPeriodValues } from './period-fields.tsx';
import { getInvoiceUrl } from './queries.ts';

type InitialValues = Partial<Period & { client: string }>;

function NewInvoiceForm({ client = '', from, to }: InitialValues) {
  const period = parsePeriod({
    from: parseDateParam(from) ?? addToDate(getStartOfMonth(getToday()), { months: -1 }),
    to,
  });
  const timesheet = useTimesheet(period, undefined).data;
  // A client that only title tags name is not in the settings.
  const clientNames = new Set([
    ...(timesheet ? getClientNames(timesheet) : []),
    ...(useSettings().data?.clients.map(({ name }) => name) ?? []),
  ]);
  const form = useForm({
    initialValues: { client, ...toPeriodValues(period) },
    validate: {
      ...PERIOD_VALIDATORS,
      client: (name) => (name.trim() ? validateText('Client', name) : 'Choose a client'),
    },
  });
  return (
    <DialogForm
      form={form}
      invalidatedTopics={['invoices']}
      submitLabel="Create draft"
      saveValues={(values) => createDraft(values.client.trim(), toPeriod(values))}
      onSaved={({ id }) => navigate(getInvoiceUrl(id))}
    >
      <Autocomplete
        label="Client"
        placeholder="Pick or type"
        autoComplete="off"
        data-autofocus
        openOnFocus={!client}
        limit={50}
        data={[...clientNames]}
        {...form.getInputProps('client')}
      />
      <PeriodFields getInputProps={form.getInputProps} />
      <Text size="xs" c="dimmed">
        A draft takes no number and locks nothing. You see it before you issue it.
      </Text>
    </DialogForm>
  );
}

export const openNewInvoiceDialog = (initialValues: InitialValues, onClose?: () => void): void =>
  openDialog('New invoice', <NewInvoiceForm {...initialValues} />, undefined, onClose);

/** Keeps the dialog open while the URL has `new`. Closing it replaces that history entry, so Back skips it. */
export function useNewInvoiceLink(): void {
  const [{ new: newParam, client, from, to }] = useUrlState<'new' | 'client' | 'from' | 'to'>();
  const isRequested = useCanWrite() && Boolean(newParam);
  const openLinkedDialog = useEffectEvent((onClose: () => void) =>
    openNewInvoiceDialog({ client, from, to }, onClose),
  );
  useEffect(() => {
    if (!isRequested) return;
    let isOpen = true;
    openLinkedDialog(() => {
      if (isOpen) navigate(location.pathname, { replace: true });
      isOpen = false;
    });
    return () => {
      if (!isOpen) return;
      isOpen = false;
      closeDialog();
    };
  }, [isRequested]);
}
