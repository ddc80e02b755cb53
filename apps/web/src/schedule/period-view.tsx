import type { Occurrence } from '@calbus/client';
import { Alert, Paper } from '@mantine/core';
import { formatCount } from '../format/numbers.ts';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { Agenda } from './agenda.tsx';
import { CalendarGrid } from './calendar-grid.tsx';
import { MAX_OCCURRENCES, useOccurrences } from './use-occurrences.ts';
import { getViewRange, type View } from './views.ts';

interface Props {
  view: View;
  date: string;
  calendarIds: string[] | undefined;
  /** Seven columns leave no room for titles, so a narrow week is a list. */
  isNarrow: boolean;
  getColor(calendarId: string): string;
  onSelectDay(date: string): void;
  onSelectOccurrence(occurrence: Occurrence): void;
}

/** The occurrences of the month, week or day that contains `date`. */
export function PeriodView({ view, date, calendarIds, isNarrow, onSelectDay, ...rowOptions }: Props) {
  const { from, to } = getViewRange(view, date);
  const occurrencesQuery = useOccurrences({ from, to, calendar: calendarIds });
  const commonProps = { from, to, ...rowOptions };
  return (
    <>
      {occurrencesQuery.data?.isTruncated && (
        <Alert color="yellow">
          Only the first {formatCount(MAX_OCCURRENCES)} events are shown. Search, or choose calendars or a
          shorter view.
        </Alert>
      )}
      <Paper mih={420}>
        <QueryBoundary query={occurrencesQuery}>
          {({ items }) =>
            view === 'month' || (view === 'week' && !isNarrow) ? (
              <CalendarGrid
                key={view + from}
                view={view}
                date={date}
                occurrences={items}
                onSelectDay={onSelectDay}
                {...commonProps}
              />
            ) : (
              <Agenda
                key={view + from}
                occurrences={items}
                includesEmptyDays={view === 'week'}
                {...commonProps}
              />
            )
          }
        </QueryBoundary>
      </Paper>
    </>
  );
}
