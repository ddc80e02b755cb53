import type { TimesheetClient } from '@calbus/protocol';
import { Autocomplete, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useState } from 'react';
import { DialogForm } from '../ui/dialog-form.tsx';
import { FormTabs } from '../ui/form-tabs.tsx';
import { CLIENT_VALIDATORS } from './client-validators.ts';
import { type ClientValues, toClient, toClientValueGroups, toClientValues } from './client-values.ts';
import { findClient, isSameClient, isSameClientName, saveClient } from './clients.ts';
import { ContractFields } from './contract-fields.tsx';
import { createFixOptions, type FixProps } from './fix-options.ts';
import { InvoiceDetailFields } from './invoice-detail-fields.tsx';
import { RateFields } from './rate-fields.tsx';
import { RoundingFields } from './rounding-fields.tsx';
import { SETTINGS_TOPICS, useSettings } from './settings.ts';
import { validateText } from './validators.ts';

interface Props extends FixProps {
  /** Undefined when creating a client. */
  name?: string;
  /** See `saveClient`. */
  tagClientNames?: string[];
}

export function ClientForm({ name, tagClientNames = [], initialErrors, onSaved }: Props) {
  const configuredClients = useSettings().data?.clients ?? [];
  // The base of the edit, which a refetch must not replace.
  const [client] = useState(name ? findClient(configuredClients, name) : undefined);
  const initialClient: TimesheetClient = client ?? { name: name ?? '', rates: [] };
  const currencySource =
    client?.currency || client?.rates.length ? client : configuredClients.find(({ currency }) => currency);
  const form = useForm<ClientValues>({
    ...createFixOptions(initialErrors),
    initialValues: toClientValues({ ...initialClient, currency: currencySource?.currency }),
    validate: {
      ...CLIENT_VALIDATORS,
      name(value) {
        if (!value.trim()) return 'Give a name';
        const textError = validateText('Name', value);
        if (textError) return textError;
        // A client may take a name that is only another client's alias.
        const listedClient = configuredClients.find((other) => isSameClientName(other.name, value.trim()));
        return listedClient && !(client && isSameClient(listedClient, client))
          ? 'This client is listed already'
          : null;
      },
    },
  });

  function saveValues(values: ClientValues) {
    const updatedClient = toClient(values);
    return saveClient(
      client ?? { name: name ?? updatedClient.name, rates: [] },
      updatedClient,
      tagClientNames,
    );
  }

  const pastMonthsNote = (
    <Text size="xs" c="dimmed">
      Changes apply to past months too, except those that you have locked.
    </Text>
  );
  const rateFields = (
    <>
      <RateFields form={form} />
      <Autocomplete
        label="Currency"
        placeholder="EUR, USD, …"
        maxLength={3}
        limit={6}
        openOnFocus={false}
        autoComplete="off"
        data={Intl.supportedValuesOf('currency')}
        {...form.getInputProps('currency')}
      />
      <RoundingFields form={form} />
      {pastMonthsNote}
    </>
  );
  const contractFields = (
    <>
      <ContractFields form={form} />
      {pastMonthsNote}
    </>
  );
  const { rates, contract, invoice } = toClientValueGroups(initialClient);
  return (
    <DialogForm form={form} saveValues={saveValues} invalidatedTopics={SETTINGS_TOPICS} onSaved={onSaved}>
      <TextInput
        label="Name"
        description={name && 'A new name applies everywhere, and tags with the old one keep working.'}
        required
        data-autofocus={!name || undefined}
        {...form.getInputProps('name')}
      />
      <FormTabs
        errors={form.errors}
        tabs={[
          { value: 'rates', label: 'Rates', fieldNames: Object.keys(rates), content: rateFields },
          {
            value: 'contract',
            label: 'Retainer, discount',
            fieldNames: Object.keys(contract),
            content: contractFields,
          },
          {
            value: 'invoice',
            label: 'Invoicing',
            fieldNames: Object.keys(invoice),
            content: <InvoiceDetailFields form={form} />,
          },
        ]}
      />
    </DialogForm>
  );
}
