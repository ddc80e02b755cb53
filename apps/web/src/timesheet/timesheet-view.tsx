import type { Timesheet } from '@calbus/client';
import { Paper } from '@mantine/core';
import { CalendarOff } from 'lucide-react';
import { useMemo } from 'react';
import { ReviewSection } from '../review/review-section.tsx';
import { SampleNotice } from '../sample/sample-notice.tsx';
import { SuggestionsSection } from '../suggestions/suggestions-section.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { createColorLookup } from '../ui/palette.ts';
import { ClientCards } from './client-cards.tsx';
import { DetailTabs } from './detail-tabs.tsx';
import { TimeZoneNotice } from './time-zone-notice.tsx';
import { TimesheetOverview } from './timesheet-overview.tsx';
import { getClientNames } from './totals.ts';
import { UndoBar } from './undo/undo-bar.tsx';
import { ResultHandlerContext, useUndoHistory } from './undo/undo-history.ts';

export function TimesheetView({
  timesheet,
  configuredClientNames,
}: {
  timesheet: Timesheet;
  configuredClientNames: string[];
}) {
  // Configured clients come first, so that their colors are stable across periods.
  const joinedClientNames = [...configuredClientNames, ...getClientNames(timesheet)].join('\n');
  const getColor = useMemo(
    () => createColorLookup(joinedClientNames.split('\n').filter(Boolean)),
    [joinedClientNames],
  );
  const undoHistory = useUndoHistory();
  return (
    <ResultHandlerContext value={undoHistory.recordResult}>
      <SampleNotice />
      <TimeZoneNotice timeZone={timesheet.timeZone} />
      <SuggestionsSection timesheet={timesheet} />
      <ReviewSection key={`review ${timesheet.from} ${timesheet.client}`} timesheet={timesheet} />
      {timesheet.totals.length > 0 ? (
        <>
          <TimesheetOverview timesheet={timesheet} getColor={getColor} />
          <ClientCards timesheet={timesheet} getColor={getColor} />
        </>
      ) : (
        <Paper>
          <EmptyState Icon={CalendarOff} title="No time in this period">
            Step to another month with the arrows above, or add time that is in no calendar.
          </EmptyState>
        </Paper>
      )}
      <DetailTabs key={timesheet.from + timesheet.client} timesheet={timesheet} getColor={getColor} />
      <UndoBar timesheet={timesheet} history={undoHistory} />
    </ResultHandlerContext>
  );
}
