import { ActionIcon, Tooltip } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  label: string;
  onClick(): void;
  children: ReactNode;
  loading?: boolean;
  disabled?: boolean;
}

export function IconButton({ label, ...rest }: Props) {
  return (
    <Tooltip label={label} openDelay={300} multiline maw={320}>
      <ActionIcon aria-label={label} {...rest} />
    </Tooltip>
  );
}
