import type { Params } from '@calbus/client';
import { SegmentedControl } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Inbox } from 'lucide-react';
import { useState } from 'react';
import { api } from '../api/client.ts';
import { EmptyState } from '../ui/empty-state.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { Section } from '../ui/section.tsx';
import { JobsTable } from './jobs-table.tsx';

const JOB_LIMIT = 200;

const FILTERS: Record<string, Params<'listJobs'>> = {
  All: {},
  Running: { running: true },
  Failed: { state: 'failed' },
};

export function JobsSection() {
  const [filter, setFilter] = useState('All');
  const jobsQuery = useQuery({
    queryKey: ['jobs', filter],
    queryFn: ({ signal }) => api.listJobs({ ...FILTERS[filter], limit: JOB_LIMIT }, { signal }),
  });
  const emptyState = (
    <EmptyState Icon={Inbox} title={filter === 'All' ? 'No jobs yet' : `No ${filter.toLowerCase()} jobs`}>
      A job starts when you add or refresh a calendar, and whenever one is due.
    </EmptyState>
  );
  return (
    <Section
      title="Jobs"
      description={`The latest ${JOB_LIMIT} syncs of your calendars.`}
      actions={
        <SegmentedControl aria-label="Show" data={Object.keys(FILTERS)} value={filter} onChange={setFilter} />
      }
    >
      <QueryBoundary query={jobsQuery}>
        {({ items }) => <JobsTable key={filter} jobs={items} emptyState={emptyState} />}
      </QueryBoundary>
    </Section>
  );
}
