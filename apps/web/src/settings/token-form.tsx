import type { TokenScope, User } from '@calbus/protocol';
import { Select, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { api } from '../api/client.ts';
import { useIdentity } from '../sign-in/session.ts';
import { DialogForm } from '../ui/dialog-form.tsx';
import { validateName } from './form-values.ts';
import { openSecretDialog } from './secret-dialog.tsx';

export const SCOPE_LABELS = { full: 'Full access', read: 'Read only', metrics: 'Metrics only' };

export const openUserTokenDialog = ({ name }: User, token: string) =>
  openSecretDialog(`A token for ${name}`, 'They sign in with it.', token);

/** `owner` defaults to the signed-in user. */
export function TokenForm({ owner }: { owner?: User }) {
  const form = useForm({
    initialValues: { name: '', scope: 'full' as TokenScope },
    validate: { name: validateName },
  });
  const currentUser = useIdentity()?.user;
  const scopeOptions = Object.entries(SCOPE_LABELS).map(([value, label]) => ({
    value,
    label,
    disabled: value === 'metrics' && !(owner ?? currentUser)?.admin,
  }));
  return (
    <DialogForm
      form={form}
      saveValues={({ name, scope }) => api.addToken({ name: name.trim(), scope, userId: owner?.id })}
      invalidatedTopics={['tokens']}
      submitLabel="Create"
      onSaved={({ token }) =>
        owner
          ? openUserTokenDialog(owner, token)
          : openSecretDialog('Your new token', 'Send it as a bearer token, or sign in with it.', token)
      }
    >
      <TextInput
        label="Name"
        placeholder="What will use it"
        required
        data-autofocus
        {...form.getInputProps('name')}
      />
      <Select label="Access" data={scopeOptions} {...form.getInputProps('scope')} />
    </DialogForm>
  );
}
