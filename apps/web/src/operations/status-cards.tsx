import type { Status } from '@calbus/protocol';
import { Box, Paper, Progress, SimpleGrid } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { formatCount, formatDuration, formatPlural } from '../format/numbers.ts';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { Statistic } from '../ui/statistic.tsx';

interface StatusCard {
  label: string;
  value: number;
  note: string;
  /** The fraction of capacity in use, from 0 to 1. */
  utilization?: number;
}

const capitalizeWord = (word: string): string =>
  word.replace(/./, (firstLetter) => firstLetter.toUpperCase());

function toStatusCards({ lanes, throughput, services }: Status): StatusCard[] {
  return [
    ...lanes.map(({ lane, depth, active, capacity, oldestSeconds }) => ({
      label: `${capitalizeWord(lane)} queue`,
      value: depth,
      note:
        oldestSeconds === null
          ? `Capacity: ${formatCount(capacity)}`
          : `${formatCount(active)} running, oldest ${formatDuration(oldestSeconds * 1000)}`,
      utilization: depth / capacity,
    })),
    {
      label: 'Syncs done',
      value: throughput.done,
      note: `In the last ${throughput.seconds} s, with ${formatCount(throughput.failed)} failed`,
    },
    ...services
      .filter(({ slots }) => slots > 0)
      .map(({ service, processes, slots, slotsInUse }) => ({
        label: `${capitalizeWord(service)} slots in use`,
        value: slotsInUse,
        note: `Of ${formatCount(slots)}, in ${formatPlural(processes, 'process', 'processes')}`,
        utilization: slotsInUse / slots,
      })),
  ];
}

export function StatusCards() {
  // Polls, because the socket reports only this user's jobs and the status also depends on time and on other users.
  const statusQuery = useQuery({
    queryKey: ['jobs', 'status'],
    queryFn: () => api.getStatus(),
    refetchInterval: 5000,
    staleTime: 0,
  });
  return (
    <QueryBoundary query={statusQuery}>
      {(status) => (
        <SimpleGrid minColWidth={160} autoFlow="auto-fit" spacing="sm">
          {toStatusCards(status).map(({ label, value, note, utilization }) => (
            <Paper key={label} p="md" role="group" aria-label={label}>
              {/* Reserves two lines, so that a longer note does not move the jobs below. */}
              <Statistic
                label={label}
                note={
                  <Box component="span" display="block" mih="2lh">
                    {note}
                  </Box>
                }
              >
                {formatCount(value)}
              </Statistic>
              {utilization !== undefined && (
                <Progress
                  mt="xs"
                  size="xs"
                  value={100 * utilization}
                  color={utilization > 0.9 ? 'yellow' : undefined}
                  aria-label="How full"
                />
              )}
            </Paper>
          ))}
        </SimpleGrid>
      )}
    </QueryBoundary>
  );
}
