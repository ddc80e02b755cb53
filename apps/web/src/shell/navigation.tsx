import { ActionIcon, Box, Divider, Group, NavLink, Stack, Text, Tooltip } from '@mantine/core';
import { LogOut } from 'lucide-react';
import { Link, useLocation } from 'wouter';
import { useAction } from '../api/use-action.ts';
import { signOut, useIdentity } from '../sign-in/session.ts';
import { Brand } from './brand.tsx';
import { ColorSchemeToggle } from './color-scheme-toggle.tsx';
import { SCREENS } from './screens.ts';

export function Navigation({ onNavigate }: { onNavigate(): void }) {
  const [location] = useLocation();
  const identity = useIdentity();
  const signOutMutation = useAction(signOut);
  return (
    <Stack h="100%" gap={2}>
      <Box p="xs" pb="lg" visibleFrom="md">
        <Brand />
      </Box>
      {SCREENS.map(({ path, label, Icon }) => (
        <NavLink
          key={path}
          component={Link}
          href={path}
          label={label}
          leftSection={<Icon size={18} />}
          aria-current={location === path ? 'page' : undefined}
          onClick={onNavigate}
        />
      ))}
      <Divider mt="auto" mb="xs" />
      <Group gap={4} pl="xs" wrap="nowrap">
        <Box flex={1} miw={0}>
          <Text fw={550} truncate>
            {identity?.user.name}
          </Text>
          <Text size="xs" c="dimmed">
            {identity?.scope === 'read'
              ? 'Read-only access'
              : identity?.user.admin
                ? 'Administrator'
                : 'Member'}
          </Text>
        </Box>
        <ColorSchemeToggle />
        <Tooltip label="Sign out">
          <ActionIcon aria-label="Sign out" onClick={() => signOutMutation.mutate()}>
            <LogOut />
          </ActionIcon>
        </Tooltip>
      </Group>
    </Stack>
  );
}
