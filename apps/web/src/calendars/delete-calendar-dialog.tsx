import type { Calendar } from '@calbus/client';
import { Alert, Button, Group, Stack, Text, Title } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { useCalendars } from '../api/use-calendars.ts';
import { isSample, removeSample, SAMPLE_TOPICS } from '../sample/sample.ts';
import { closeDialog, openDialog } from '../ui/dialog-form.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { usePagination } from '../ui/use-pagination.tsx';
import { type Dependent, groupDependents } from './dependents.ts';

export const openDeleteCalendarDialog = (calendar: Calendar): void =>
  openDialog(`Delete “${calendar.name}”?`, <DeleteCalendarDialog calendar={calendar} />);

async function fetchResources() {
  const [{ rules }, webhooks, feeds] = await Promise.all([
    api.getTimesheetSettings(),
    api.all('listWebhooks'),
    api.all('listPublishedFeeds'),
  ]);
  return { rules, webhooks, feeds };
}

function DependentList({ heading, dependents }: { heading: string; dependents: Dependent[] }) {
  const { pageRows, paginationControls } = usePagination(dependents, 5);
  return (
    <Stack gap={6} component="section" aria-label={heading}>
      <Title order={3} fz="xs" c="dimmed">
        {heading} that use it
      </Title>
      {pageRows.map(({ key, name, effect }) => (
        <div key={key}>
          <Text fw={500}>{name}</Text>
          <Text c="dimmed">{effect}</Text>
        </div>
      ))}
      {paginationControls}
    </Stack>
  );
}

function DeleteCalendarDialog({ calendar }: { calendar: Calendar }) {
  const calendars = useCalendars().data ?? [];
  const resourcesQuery = useQuery({
    queryKey: ['calendar-dependents', calendar.id],
    queryFn: fetchResources,
    gcTime: 0,
  });
  const deleteMutation = useAction<unknown>(
    () => (isSample(calendar) ? removeSample(calendar.id) : api.deleteCalendar({ calendarId: calendar.id })),
    {
      invalidatedTopics: [...SAMPLE_TOPICS, 'jobs', 'webhooks', 'feeds'],
      onSuccess: closeDialog,
      hasInlineError: true,
    },
  );
  return (
    <Stack>
      <Text>
        Its events, history and archive are permanently deleted, and its hours leave every period that is not
        locked. The original is not touched.
      </Text>
      <QueryBoundary query={resourcesQuery}>
        {(resources) => {
          const groups = groupDependents(calendar, { ...resources, calendars });
          if (groups.length === 0) return <Text c="dimmed">No rule, webhook or published feed uses it.</Text>;
          return groups.map(([heading, dependents]) => (
            <DependentList key={heading} heading={heading} dependents={dependents} />
          ));
        }}
      </QueryBoundary>
      {deleteMutation.error && <Alert color="red">{deleteMutation.error.message}</Alert>}
      <Group gap="xs" justify="flex-end">
        <Button variant="default" onClick={closeDialog}>
          Cancel
        </Button>
        <Button
          color="red"
          disabled={resourcesQuery.isPending}
          loading={deleteMutation.isPending || deleteMutation.isSuccess}
          onClick={() => deleteMutation.mutate()}
        >
          Delete
        </Button>
      </Group>
    </Stack>
  );
}
