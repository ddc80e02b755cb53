import { Alert, Button, Code, CopyButton, Group, Stack, Text } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { modals } from '@mantine/modals';
import { useState } from 'react';
import { closeDialog } from '../ui/dialog-form.tsx';

function SecretView({ usageHint, secret }: { usageHint: string; secret: string }) {
  const [isConfirming, setIsConfirming] = useState(false);
  // A second Escape dismisses the question, so that no key sequence discards the secret by accident.
  useWindowEvent('keydown', ({ key, repeat }) => {
    if (key === 'Escape' && !repeat) setIsConfirming((wasConfirming) => !wasConfirming);
  });
  return (
    <Stack>
      <Text>{usageHint} Copy it now: it is not shown again.</Text>
      <Code block className="secret">
        {secret}
      </Code>
      {isConfirming && (
        <Alert color="yellow">Have you saved it? Once you close this, it cannot be shown again.</Alert>
      )}
      {/* The first button stays mounted, so that it keeps the focus. */}
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={isConfirming ? () => setIsConfirming(false) : closeDialog}>
          {isConfirming ? 'Back' : 'Done'}
        </Button>
        {isConfirming && (
          <Button color="red" onClick={closeDialog}>
            Close anyway
          </Button>
        )}
        {/* `navigator.clipboard` requires a secure context. Without it, a click selects the text. */}
        {navigator.clipboard && (
          <CopyButton value={secret}>
            {({ copied, copy }) => (
              <Button data-autofocus onClick={copy}>
                {copied ? 'Copied' : 'Copy'}
              </Button>
            )}
          </CopyButton>
        )}
      </Group>
    </Stack>
  );
}

export function openSecretDialog(title: string, usageHint: string, secret: string): void {
  modals.open({
    title,
    children: <SecretView key={secret} usageHint={usageHint} secret={secret} />,
    size: 520,
    closeOnClickOutside: false,
    closeOnEscape: false,
    withCloseButton: false,
  });
}
