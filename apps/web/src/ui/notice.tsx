import { Alert, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  color?: string;
  children: ReactNode;
  action?: ReactNode;
}

/** A one-line status message with an optional `action` button. */
export function Notice({ color, children, action }: Props) {
  return (
    <Alert color={color} role="status" radius="lg" py="xs">
      <Group justify="space-between" gap="xs">
        <Text flex="1 1 260px" miw={0}>
          {children}
        </Text>
        {action}
      </Group>
    </Alert>
  );
}
