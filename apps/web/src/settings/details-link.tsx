import { Anchor } from '@mantine/core';
import type { ReactNode } from 'react';
import { openDialog } from '../ui/dialog-form.tsx';

/** A row's `name`, which opens `details` in a dialog. */
export function DetailsLink({ name, details }: { name: string; details: ReactNode }) {
  return (
    <Anchor
      component="button"
      size="sm"
      fw={500}
      ta="left"
      mih={24}
      style={{ overflowWrap: 'anywhere' }}
      onClick={() => openDialog(name, details, 560)}
    >
      {name}
    </Anchor>
  );
}
