import { Box, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';

export function SwatchLabel({ color, children }: { color: string; children: ReactNode }) {
  return (
    <Group gap={8} wrap="nowrap" miw={0}>
      <Box className="color-swatch" bg={color} />
      <Text inherit truncate component="div">
        {children}
      </Text>
    </Group>
  );
}
