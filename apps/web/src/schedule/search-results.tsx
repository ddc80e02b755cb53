import type { Occurrence } from '@calbus/client';
import { Box, Button, Center, Paper, SimpleGrid, Text, Title, UnstyledButton } from '@mantine/core';
import { CalendarSearch, Repeat } from 'lucide-react';
import { useState } from 'react';
import { useCalendarNames } from '../api/use-calendars.ts';
import { getToday } from '../format/dates.ts';
import { formatTimeSpan } from '../format/times.ts';
import { EmptyState } from '../ui/empty-state.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { OccurrenceTitle } from './occurrence-title.tsx';
import { type SearchFilter, useSearchResults } from './use-occurrences.ts';

interface RowOptions {
  getColor(calendarId: string): string;
  onSelectOccurrence(occurrence: Occurrence): void;
}

function NextPageButton({ query, label }: { query: ReturnType<typeof useSearchResults>; label: string }) {
  if (!query.hasNextPage) return null;
  return (
    <Center p="xs">
      <Button
        variant="default"
        size="xs"
        loading={query.isFetchingNextPage}
        onClick={() => query.fetchNextPage()}
      >
        {label}
      </Button>
    </Center>
  );
}

interface ResultProps extends RowOptions {
  occurrence: Occurrence;
  filter: SearchFilter;
}

/** The matching occurrences of a series after the nearest one, which is `occurrence`. */
function OtherDates({ occurrence: { calendarId, uid }, filter, onSelectOccurrence }: ResultProps) {
  const query = useSearchResults({ ...filter, calendar: [calendarId], uid: uid as string });
  return (
    <QueryBoundary query={query}>
      {([, ...otherOccurrences]) => (
        <Box pb="xs">
          {otherOccurrences.length === 0 && (
            <Text size="xs" c="dimmed" pl={32}>
              No {filter.direction === 'past' ? 'earlier' : 'later'} date matches.
            </Text>
          )}
          {otherOccurrences.map((occurrence, index) => (
            // `index` is the key because a feed may contain duplicate events, and the rows are stateless.
            <UnstyledButton
              key={index}
              className="row-button"
              fz="xs"
              pl={32}
              py={4}
              onClick={() => onSelectOccurrence(occurrence)}
            >
              {formatTimeSpan(occurrence)}
            </UnstyledButton>
          ))}
          <NextPageButton query={query} label="Show more dates" />
        </Box>
      )}
    </QueryBoundary>
  );
}

function SearchResult(props: ResultProps) {
  const { occurrence, filter, getColor, onSelectOccurrence } = props;
  const [isExpanded, setIsExpanded] = useState(false);
  const calendarName = useCalendarNames()[occurrence.calendarId];
  return (
    <div className="search-result">
      <UnstyledButton className="row-button" onClick={() => onSelectOccurrence(occurrence)}>
        <OccurrenceTitle occurrence={occurrence} color={getColor(occurrence.calendarId)} />
        <Text size="xs" c="dimmed" pl={16}>
          {[formatTimeSpan(occurrence), calendarName].filter(Boolean).join(' · ')}
        </Text>
      </UnstyledButton>
      {occurrence.recurrenceId !== null && occurrence.uid !== null && (
        <Button
          variant="subtle"
          size="compact-xs"
          h={24}
          ml={25}
          mb={4}
          leftSection={<Repeat size={12} />}
          aria-expanded={isExpanded}
          onClick={() => setIsExpanded(!isExpanded)}
        >
          {filter.direction === 'past' ? 'Earlier dates' : 'Later dates'}
        </Button>
      )}
      {isExpanded && <OtherDates {...props} />}
    </div>
  );
}

interface SectionProps extends RowOptions {
  title: string;
  filter: SearchFilter;
  query: ReturnType<typeof useSearchResults>;
}

function ResultSection({ title, query, ...resultProps }: SectionProps) {
  return (
    <Paper component="section" aria-label={title} py="sm" miw={0}>
      <Title order={3} fz="sm" className="agenda-day">
        {title}
      </Title>
      <QueryBoundary query={query}>
        {(occurrences) => (
          <>
            {occurrences.length === 0 && (
              <Text c="dimmed" px={16} pt={8}>
                No match
              </Text>
            )}
            {occurrences.map((occurrence, index) => (
              // The UID resets a row's expansion when a sync puts another series at `index`.
              <SearchResult key={`${index} ${occurrence.uid}`} occurrence={occurrence} {...resultProps} />
            ))}
            <NextPageButton query={query} label="Show more" />
          </>
        )}
      </QueryBoundary>
    </Paper>
  );
}

interface Props extends RowOptions {
  searchText: string;
  calendarIds: string[] | undefined;
}

export function SearchResults({ searchText, calendarIds, ...rowOptions }: Props) {
  const filter = { q: searchText, calendar: calendarIds, at: getToday() };
  const futureFilter = { ...filter, direction: 'future' } as const;
  const pastFilter = { ...filter, direction: 'past' } as const;
  const futureQuery = useSearchResults(futureFilter);
  const pastQuery = useSearchResults(pastFilter);
  if (futureQuery.data?.length === 0 && pastQuery.data?.length === 0) {
    return (
      <Paper role="status">
        <EmptyState Icon={CalendarSearch} title="Nothing matches">
          No past or future event in {calendarIds ? 'the chosen calendars' : 'your calendars'} has all these
          words in its title, place or notes.
        </EmptyState>
      </Paper>
    );
  }
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: 'start' }}>
      <ResultSection title="Today and later" filter={futureFilter} query={futureQuery} {...rowOptions} />
      <ResultSection title="Before today" filter={pastFilter} query={pastQuery} {...rowOptions} />
    </SimpleGrid>
  );
}
