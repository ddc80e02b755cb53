import type { Seller } from '@calbus/protocol';
import { Divider, Textarea, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useState } from 'react';
import { DialogForm, openDialog } from '../ui/dialog-form.tsx';
import { DESCRIPTION_BELOW, FieldRow } from '../ui/field-row.tsx';
import { AddressFields, toAddress, toAddressValues } from './address-fields.tsx';
import { createFixOptions, type FixProps } from './fix-options.ts';
import { getEditedFields, SETTINGS_TOPICS, updateSettings, useSettings } from './settings.ts';

const EMPTY_TEXTS = {
  name: '',
  email: '',
  phone: '',
  vatId: '',
  taxNumber: '',
  registrationId: '',
  iban: '',
  bic: '',
  paymentUrl: '',
  footer: '',
};

function SellerForm({ initialErrors, onSaved }: FixProps) {
  const settings = useSettings().data;
  // The base of the edit, which a refetch must not replace.
  const [baseSeller] = useState<Seller>(settings?.seller ?? {});
  const form = useForm({
    ...createFixOptions(initialErrors),
    initialValues: {
      ...EMPTY_TEXTS,
      name: settings?.author ?? '',
      ...baseSeller,
      address: toAddressValues(baseSeller.address),
    },
  });

  function saveValues(values: typeof form.values) {
    const textKeys = Object.keys(EMPTY_TEXTS) as (keyof typeof EMPTY_TEXTS)[];
    const editedSeller: Seller = {
      ...Object.fromEntries(textKeys.map((key) => [key, values[key].trim() || undefined])),
      address: toAddress(values.address),
    };
    return updateSettings(({ seller = {} }) => ({
      seller: { ...seller, ...getEditedFields(baseSeller, editedSeller, seller) },
    }));
  }

  return (
    <DialogForm form={form} saveValues={saveValues} invalidatedTopics={SETTINGS_TOPICS} onSaved={onSaved}>
      <TextInput
        label="Legal name"
        data-autofocus={!initialErrors || undefined}
        {...form.getInputProps('name')}
      />
      <AddressFields getInputProps={form.getInputProps} />
      <FieldRow>
        <TextInput label="Email" inputMode="email" {...form.getInputProps('email')} />
        <TextInput label="Phone" inputMode="tel" placeholder="Optional" {...form.getInputProps('phone')} />
      </FieldRow>
      <Divider label="Tax" labelPosition="left" mb={-8} />
      <FieldRow>
        <TextInput label="VAT ID" placeholder="With its country code" {...form.getInputProps('vatId')} />
        <TextInput
          label="Tax number"
          placeholder="If you have no VAT ID"
          {...form.getInputProps('taxNumber')}
        />
        <TextInput
          label="Company register number"
          placeholder="Optional"
          {...form.getInputProps('registrationId')}
        />
      </FieldRow>
      <Divider label="Payment" labelPosition="left" mb={-8} />
      <FieldRow>
        <TextInput label="IBAN" {...form.getInputProps('iban')} />
        <TextInput label="BIC" placeholder="Optional" {...form.getInputProps('bic')} />
      </FieldRow>
      <TextInput
        label="Payment link"
        description="Becomes the QR code of invoices that cannot be paid by SEPA transfer."
        inputWrapperOrder={DESCRIPTION_BELOW}
        inputMode="url"
        placeholder="https://…"
        {...form.getInputProps('paymentUrl')}
      />
      <Textarea
        label="Footer"
        placeholder="Legal notices or other bank details, printed on every invoice"
        rows={2}
        {...form.getInputProps('footer')}
      />
    </DialogForm>
  );
}

export const openSellerDialog = (props: FixProps = {}): void =>
  openDialog('Your details on invoices', <SellerForm {...props} />, 560);
