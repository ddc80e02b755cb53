import type { Job } from '@calbus/client';
import { Box, Flex, Text } from '@mantine/core';
import { formatDuration } from '../format/numbers.ts';
import { NEUTRAL_COLOR } from '../ui/palette.ts';

const STAGES = [
  { name: 'wait', startField: 'createdAt', color: NEUTRAL_COLOR },
  { name: 'fetch', startField: 'fetchStartedAt', color: '#6366f1' },
  { name: 'parse', startField: 'parseStartedAt', color: '#14b8a6' },
] as const;

/** A stage ends when the job's next stage starts. An upload skips fetch, and an unchanged feed skips parse. */
export function StageTimings({ job }: { job: Job }) {
  const startedStages = STAGES.flatMap((stage) =>
    job[stage.startField] ? { ...stage, startMs: Date.parse(job[stage.startField] as string) } : [],
  );
  const endMs = job.endedAt ? Date.parse(job.endedAt) : Date.now();
  const stages = startedStages.map((stage, index) => ({
    ...stage,
    durationMs: Math.max(0, (startedStages[index + 1]?.startMs ?? endMs) - stage.startMs),
  }));
  return (
    <Box miw={240}>
      <Flex gap={2} mb={4}>
        {stages.map(({ name, durationMs, color }) => (
          <Box key={name} h={5} bdrs="xl" bg={color} flex={`${durationMs + 1} 1 3px`} />
        ))}
      </Flex>
      <Text size="xs" c="dimmed">
        {stages.map(({ name, durationMs }) => `${name} ${formatDuration(durationMs)}`).join(' · ')}
      </Text>
    </Box>
  );
}
