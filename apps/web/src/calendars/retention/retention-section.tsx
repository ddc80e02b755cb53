import { Button, Group, Text } from '@mantine/core';
import { useCanWrite } from '../../sign-in/session.ts';
import { openDialog } from '../../ui/dialog-form.tsx';
import { QueryBoundary } from '../../ui/query-boundary.tsx';
import { Section } from '../../ui/section.tsx';
import { formatRetention, useHistorySettings } from './retention.ts';
import { RetentionForm } from './retention-form.tsx';

export function RetentionSection() {
  const canWrite = useCanWrite();
  const settingsQuery = useHistorySettings();
  return (
    <Section
      title="History retention"
      description="How long calbus remembers what changed in your calendars. Current events, each calendar’s archive and your timesheets are not affected."
    >
      <QueryBoundary query={settingsQuery}>
        {({ retentionDays }) => (
          <Group p="md" justify="space-between">
            <Text fw={500}>{formatRetention(retentionDays)}</Text>
            {canWrite && (
              <Button
                variant="default"
                onClick={() => openDialog('History retention', <RetentionForm savedDays={retentionDays} />)}
              >
                Change
              </Button>
            )}
          </Group>
        )}
      </QueryBoundary>
    </Section>
  );
}
