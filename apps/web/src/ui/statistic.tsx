import { Text } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  label: string;
  note?: ReactNode;
  size?: number;
  children: ReactNode;
}

export function Statistic({ label, note, size = 26, children }: Props) {
  return (
    <div>
      <Text c="dimmed">{label}</Text>
      <Text fz={size} fw={650} lh={1.25} lts={-0.5} className="tabular-numbers" component="div">
        {children}
      </Text>
      <Text size="xs" c="dimmed">
        {note}
      </Text>
    </div>
  );
}
