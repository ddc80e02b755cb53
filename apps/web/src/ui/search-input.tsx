import { TextInput, type TextInputProps } from '@mantine/core';
import { Search } from 'lucide-react';

export function SearchInput({ label, ...rest }: TextInputProps & { label: string }) {
  return (
    <TextInput type="search" aria-label={label} placeholder={label} leftSection={<Search />} {...rest} />
  );
}
