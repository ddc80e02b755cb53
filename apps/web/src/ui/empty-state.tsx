import { Group, Stack, Text, ThemeIcon } from '@mantine/core';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  Icon: LucideIcon;
  title: string;
  children: ReactNode;
  action?: ReactNode;
  color?: string;
}

export function EmptyState({ Icon, title, children, action, color }: Props) {
  return (
    <Stack align="center" ta="center" gap={6} px="md" py={48}>
      <ThemeIcon variant="light" color={color} size={48} radius="xl" mb={6}>
        <Icon size={22} />
      </ThemeIcon>
      <Text size="md" fw={600}>
        {title}
      </Text>
      <Text c="dimmed" maw={440}>
        {children}
      </Text>
      {action && <Group mt="sm">{action}</Group>}
    </Stack>
  );
}
