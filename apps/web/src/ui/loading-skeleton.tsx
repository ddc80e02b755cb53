import { Skeleton, Stack } from '@mantine/core';

export function LoadingSkeleton() {
  return (
    <Stack role="status" aria-label="Loading" gap="sm" p="md">
      <Skeleton h={28} w="35%" />
      <Skeleton h={64} />
      <Skeleton h={64} />
    </Stack>
  );
}
