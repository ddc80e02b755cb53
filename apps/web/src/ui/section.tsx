import { Box, Divider, Group, Paper, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, description, actions, children }: Props) {
  return (
    <Paper component="section">
      <Group justify="space-between" p="md" gap="sm">
        <Box flex="1 1 240px">
          <Title order={2} fz="md">
            {title}
          </Title>
          {description && <Text c="dimmed">{description}</Text>}
        </Box>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children && <Divider />}
      {children}
    </Paper>
  );
}
