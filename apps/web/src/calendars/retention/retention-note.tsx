import { Anchor, Text } from '@mantine/core';
import { Link } from 'wouter';
import { formatRetention, useHistorySettings } from './retention.ts';

export function RetentionNote() {
  const settings = useHistorySettings().data;
  return (
    <Text size="xs" c="dimmed" mb="sm">
      {settings && `${formatRetention(settings.retentionDays)} `}
      <Anchor component={Link} href="/app/settings?tab=history" inherit underline="always">
        Retention settings
      </Anchor>
    </Text>
  );
}
