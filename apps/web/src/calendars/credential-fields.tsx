import { Alert, Checkbox, PasswordInput, SimpleGrid, TextInput } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import type { CredentialEffect } from './credentials.ts';

const PLACEHOLDERS: Record<CredentialEffect, string> = {
  none: 'None',
  kept: 'Unchanged',
  removed: 'None',
  dropped: 'None',
  from_link: 'As in the link',
};

interface Props {
  getInputProps: UseFormReturnType<Record<string, unknown>>['getInputProps'];
  effect: CredentialEffect;
  hasTypedCredentials: boolean;
}

export function CredentialFields({ getInputProps, effect, hasTypedCredentials }: Props) {
  const placeholder = PLACEHOLDERS[effect];
  return (
    <>
      <SimpleGrid cols={2}>
        <TextInput
          label="Username"
          placeholder={placeholder}
          autoComplete="off"
          {...getInputProps('auth.username')}
        />
        <PasswordInput
          label="Password"
          placeholder={placeholder}
          autoComplete="new-password"
          {...getInputProps('auth.password')}
        />
      </SimpleGrid>
      {!hasTypedCredentials && effect === 'dropped' && (
        <Alert color="yellow" py="xs">
          The new link is on another host, port or protocol, so the saved username and password will be
          removed. Enter them again if it needs them.
        </Alert>
      )}
      {!hasTypedCredentials && (effect === 'kept' || effect === 'removed') && (
        <Checkbox
          label="Remove the saved username and password"
          {...getInputProps('isAuthRemoved', { type: 'checkbox' })}
        />
      )}
    </>
  );
}
