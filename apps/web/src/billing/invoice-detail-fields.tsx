import { Checkbox, Divider, Select, TextInput } from '@mantine/core';
import { DESCRIPTION_BELOW, FieldRow } from '../ui/field-row.tsx';
import { AddressFields } from './address-fields.tsx';
import type { ClientFormProps } from './client-values.ts';
import { DEFAULT_PAYMENT_DAYS } from './defaults.ts';
import { VAT_CATEGORIES } from './vat-categories.ts';

const VAT_CATEGORY_OPTIONS = Object.entries(VAT_CATEGORIES).map(([value, { label }]) => ({ value, label }));

const LOCALES = 'en en-GB en-US de de-AT de-CH fr fr-BE fr-CA fr-CH es es-MX'.split(' ');
const languageNames = new Intl.DisplayNames('en', { type: 'language', languageDisplay: 'standard' });

const getLocaleOptions = (storedLocale: string | null) =>
  [...new Set([...LOCALES, storedLocale ?? 'en'])].map((value) => ({
    value,
    label: languageNames.of(value) ?? value,
  }));

/** What a client's invoices state. */
export function InvoiceDetailFields({ form }: ClientFormProps) {
  const { name, vatCategory } = form.values;
  return (
    <>
      <FieldRow>
        <TextInput label="Legal name" placeholder={name} {...form.getInputProps('legalName')} />
        <TextInput label="Email" inputMode="email" placeholder="Optional" {...form.getInputProps('email')} />
      </FieldRow>
      <AddressFields getInputProps={form.getInputProps} />
      <Divider my={4} />
      <Select
        label="VAT treatment"
        placeholder="Choose one"
        description={vatCategory && VAT_CATEGORIES[vatCategory].description}
        inputWrapperOrder={DESCRIPTION_BELOW}
        data={VAT_CATEGORY_OPTIONS}
        {...form.getInputProps('vatCategory')}
      />
      <FieldRow>
        {(vatCategory ?? 'S') === 'S' && (
          <TextInput
            label="VAT rate"
            inputMode="decimal"
            rightSection="%"
            {...form.getInputProps('vatRate')}
          />
        )}
        {vatCategory && !['S', 'Z'].includes(vatCategory) && (
          <TextInput
            label="Why no VAT is charged"
            placeholder="The standard text"
            {...form.getInputProps('vatNote')}
          />
        )}
        <TextInput label="VAT ID" placeholder="With its country code" {...form.getInputProps('vatId')} />
      </FieldRow>
      <Divider my={4} />
      <FieldRow>
        <TextInput
          label="Days to pay"
          inputMode="numeric"
          placeholder={String(DEFAULT_PAYMENT_DAYS)}
          {...form.getInputProps('paymentDays')}
        />
        <Select
          label="Language"
          placeholder="That of the country"
          clearable
          data={getLocaleOptions(form.getInitialValues().locale)}
          {...form.getInputProps('locale')}
        />
      </FieldRow>
      <TextInput
        label="Purchase order or reference"
        placeholder="Optional"
        {...form.getInputProps('reference')}
      />
      <Checkbox
        label="Append the timesheet to its invoices"
        {...form.getInputProps('appendix', { type: 'checkbox' })}
      />
    </>
  );
}
