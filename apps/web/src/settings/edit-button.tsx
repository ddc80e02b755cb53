import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCanWrite } from '../sign-in/session.ts';
import { openDialog } from '../ui/dialog-form.tsx';
import { IconButton } from '../ui/icon-button.tsx';

export function EditButton({ name, form }: { name: string; form: ReactNode }) {
  if (!useCanWrite()) return null;
  return (
    <IconButton label={`Edit ${name}`} onClick={() => openDialog(`Edit ${name}`, form)}>
      <Pencil />
    </IconButton>
  );
}
