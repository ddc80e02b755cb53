import { Button, Group, Title } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { useMemo } from 'react';
import { useCalendarNames, useCalendars } from '../api/use-calendars.ts';
import { getToday, parseDateParam } from '../format/dates.ts';
import { BROWSER_TIME_ZONE } from '../format/times.ts';
import { CalendarSelect } from '../ui/calendar-select.tsx';
import { NoCalendarsPage } from '../ui/no-calendars-page.tsx';
import { Page } from '../ui/page.tsx';
import { createColorLookup } from '../ui/palette.ts';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { useUrlState } from '../ui/use-url-state.ts';
import { DeletedCalendarsNotice } from './deleted-calendars-notice.tsx';
import { EventSearchInput, MAX_SEARCH_LENGTH } from './event-search-input.tsx';
import { OccurrenceDialog } from './occurrence-dialog.tsx';
import { PeriodToolbar } from './period-toolbar.tsx';
import { PeriodView } from './period-view.tsx';
import { SearchResults } from './search-results.tsx';
import { StaleCalendarsNotice } from './stale-calendars-notice.tsx';
import { useSelectOccurrence } from './use-selected-occurrence.ts';
import { VIEWS } from './views.ts';

export default function ScheduleScreen() {
  const [urlState, setUrlState] = useUrlState<'view' | 'date' | 'calendars' | 'q'>();
  const isNarrow = useMediaQuery('(width < 48em)', undefined, { getInitialValueInEffect: false });
  const view = VIEWS.find((candidate) => candidate === urlState.view) ?? (isNarrow ? 'agenda' : 'month');
  const date = parseDateParam(urlState.date) ?? getToday();
  const searchText = urlState.q?.trim().slice(0, MAX_SEARCH_LENGTH) ?? '';

  const calendarsQuery = useCalendars();
  const calendarNames = useCalendarNames();
  const getColor = useMemo(() => createColorLookup(Object.keys(calendarNames)), [calendarNames]);
  const rowOptions = { getColor, onSelectOccurrence: useSelectOccurrence() };
  const filterIds = [...new Set(urlState.calendars?.split(',').filter(Boolean))];
  const existingIds = filterIds.filter((id) => Object.hasOwn(calendarNames, id));
  const calendarIds = filterIds.length > 0 ? existingIds : undefined;

  function getDayHref(day: string): string {
    const params = new URLSearchParams({ view: 'day', date: day });
    if (urlState.calendars) params.set('calendars', urlState.calendars);
    return `/app/schedule?${params}`;
  }

  const content = searchText ? (
    <>
      <Group justify="space-between" gap="sm" wrap="nowrap">
        <Title order={2} fz="lg" miw={0}>
          Results for “{searchText}”
        </Title>
        <Button variant="default" flex="none" onClick={() => setUrlState({ q: null })}>
          Clear search
        </Button>
      </Group>
      <SearchResults key={searchText} searchText={searchText} calendarIds={calendarIds} {...rowOptions} />
    </>
  ) : (
    <>
      <PeriodToolbar view={view} date={date} onChange={setUrlState} />
      <PeriodView
        view={view}
        date={date}
        calendarIds={calendarIds}
        isNarrow={isNarrow}
        onSelectDay={(day) => setUrlState({ view: 'day', date: day })}
        {...rowOptions}
      />
    </>
  );

  if (calendarsQuery.data?.length === 0) return <NoCalendarsPage title="Schedule" />;
  return (
    <Page
      title="Schedule"
      description={`Times are in ${BROWSER_TIME_ZONE}.`}
      actions={
        <>
          <EventSearchInput
            searchText={searchText}
            // Refining a search replaces its history entry, so that one Back leaves the search.
            onSearch={(q) => setUrlState({ q }, { replace: Boolean(q && searchText) })}
          />
          <CalendarSelect
            aria-label="Calendars"
            placeholder={
              existingIds.length > 0 ? undefined : calendarIds ? 'Choose calendars' : 'All calendars'
            }
            flex="1 1 150px"
            maw={360}
            maxValues={50}
            value={existingIds}
            onChange={(ids) => setUrlState({ calendars: ids.join() })}
          />
        </>
      }
    >
      {calendarIds && (
        <QueryBoundary query={calendarsQuery}>
          {() => (
            <DeletedCalendarsNotice
              deletedCount={filterIds.length - existingIds.length}
              remainingCount={existingIds.length}
              onDismiss={() => setUrlState({ calendars: existingIds.join() }, { replace: true })}
            />
          )}
        </QueryBoundary>
      )}
      <StaleCalendarsNotice
        calendars={calendarsQuery.data?.filter(({ id }) => calendarIds?.includes(id) ?? true) ?? []}
      />
      {calendarIds?.length !== 0 && content}
      <OccurrenceDialog getDayHref={searchText ? getDayHref : undefined} />
    </Page>
  );
}
