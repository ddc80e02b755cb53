import { Button } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCanWrite } from '../sign-in/session.ts';
import { openDialog } from './dialog-form.tsx';

/** Opens `form` in a dialog titled `label`. Hidden in a read-only session. */
export function AddButton({ label, form }: { label: string; form: ReactNode }) {
  if (!useCanWrite()) return null;
  return (
    <Button variant="default" leftSection={<Plus />} onClick={() => openDialog(label, form)}>
      {label}
    </Button>
  );
}
