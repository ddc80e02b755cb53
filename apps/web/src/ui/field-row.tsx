import { SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';

/** Renders form fields in two columns, or in one on a phone. */
export function FieldRow({ children }: { children: ReactNode }) {
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs" verticalSpacing="sm">
      {children}
    </SimpleGrid>
  );
}

/** Puts a field's description below its input, so that the inputs of a row stay aligned. */
export const DESCRIPTION_BELOW: ('label' | 'input' | 'error' | 'description')[] = [
  'label',
  'input',
  'error',
  'description',
];
