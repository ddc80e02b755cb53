import type { Job } from '@calbus/client';
import { Box, Progress, Text } from '@mantine/core';
import { formatBytes, formatPlural } from '../format/numbers.ts';

/** The download maps to 10–70%. Parsing has a fixed percentage because its total is unknown. */
function getStageProgress(job: Job): [label: string, percent: number] {
  if (job.state === 'parsing')
    return [job.events ? `Read ${formatPlural(job.events, 'event')}` : 'Reading events', 85];
  if (job.state === 'retrying') return ['Trying again soon', 5];
  if (job.state === 'queued') return ['Queued', 5];
  if (job.bytes === 0) return ['Contacting the host', 10];
  const downloadedRatio = job.totalBytes ? Math.min(1, job.bytes / job.totalBytes) : 0.5;
  return [`Downloaded ${formatBytes(job.bytes)}`, 10 + 60 * downloadedRatio];
}

export function JobProgress({ job }: { job: Job }) {
  const [label, percent] = getStageProgress(job);
  return (
    <Box w={124} title={job.message}>
      <Text size="xs" c="dimmed" mb={3} truncate>
        {label}
      </Text>
      <Progress
        size="sm"
        value={percent}
        animated
        color={job.state === 'retrying' ? 'yellow' : undefined}
        aria-label="Sync progress"
      />
    </Box>
  );
}
