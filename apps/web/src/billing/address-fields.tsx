import type { PostalAddress } from '@calbus/protocol';
import { Select, TextInput } from '@mantine/core';
import { useMemo } from 'react';
import { getCountryName, listCountryCodes } from '../format/countries.ts';
import { FieldRow } from '../ui/field-row.tsx';
import { omitEmptyFields } from './rules.ts';

export function toAddressValues(address?: PostalAddress) {
  const country = null as string | null;
  return { street: '', line2: '', postalCode: '', city: '', region: '', country, ...address };
}

export function toAddress(values: ReturnType<typeof toAddressValues>): PostalAddress | undefined {
  const address = omitEmptyFields(values);
  return Object.keys(address).length > 0 ? address : undefined;
}

export function AddressFields({ getInputProps }: { getInputProps(path: string): { value?: string } }) {
  const country = getInputProps('address.country').value;
  const countryOptions = useMemo(
    () =>
      [...new Set([...listCountryCodes(), ...(country ? [country] : [])])]
        .map((value) => ({ value, label: getCountryName(value) }))
        .sort((left, right) => left.label.localeCompare(right.label, 'en')),
    [country],
  );
  return (
    <FieldRow>
      <TextInput label="Street" {...getInputProps('address.street')} />
      <TextInput label="Second address line" placeholder="Optional" {...getInputProps('address.line2')} />
      <TextInput label="Postal code" {...getInputProps('address.postalCode')} />
      <TextInput label="City" {...getInputProps('address.city')} />
      <Select
        label="Country"
        placeholder="Type to search"
        searchable
        clearable
        autoSelectOnBlur
        limit={30}
        nothingFoundMessage="No such country"
        data={countryOptions}
        {...getInputProps('address.country')}
      />
      <TextInput label="State or region" placeholder="Optional" {...getInputProps('address.region')} />
    </FieldRow>
  );
}
