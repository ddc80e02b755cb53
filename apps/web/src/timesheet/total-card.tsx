import { Group, Paper, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { SwatchLabel } from '../ui/swatch-label.tsx';

interface Props {
  name: string;
  color: string;
  value: string;
  note: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function TotalCard({ name, color, value, note, actions, children }: Props) {
  return (
    <Paper p="md" component="section" aria-label={name}>
      <Stack gap={6} h="100%">
        <Group justify="space-between" wrap="nowrap" gap="xs" fw={600} h={28}>
          <SwatchLabel color={color}>{name}</SwatchLabel>
          {actions}
        </Group>
        <Group gap="xs" align="baseline" className="tabular-numbers">
          <Text fz={22} fw={650} lts={-0.4} lh={1.2}>
            {value}
          </Text>
          <Text c="dimmed">{note}</Text>
        </Group>
        {children}
      </Stack>
    </Paper>
  );
}
