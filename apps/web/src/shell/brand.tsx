import { Group, Text } from '@mantine/core';

export function Brand() {
  return (
    <Group gap={10}>
      <div className="logo" />
      <Text fz={19} fw={700} lts={-0.4}>
        calbus
      </Text>
    </Group>
  );
}
