import { Text } from '@mantine/core';
import type { ReactNode } from 'react';

/** Table cell content: `children` as the primary line, and `note` as a dimmed secondary line. */
export function TwoLineCell({ children, note }: { children: ReactNode; note?: ReactNode }) {
  return (
    <>
      <Text fw={500} truncate component="div">
        {children}
      </Text>
      <Text size="xs" c="dimmed" lineClamp={4} component="div">
        {note}
      </Text>
    </>
  );
}
