import { Box, Group, Select, Stack } from '@mantine/core';
import { useEffect } from 'react';
import { useCalendars } from '../api/use-calendars.ts';
import { useSettings } from '../billing/settings.ts';
import { markTimesheetVisited } from '../calendars/timesheet-prompt.tsx';
import { useSuggestions } from '../suggestions/use-suggestions.ts';
import { AddButton } from '../ui/add-button.tsx';
import { NoCalendarsPage } from '../ui/no-calendars-page.tsx';
import { Page } from '../ui/page.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { useUrlState } from '../ui/use-url-state.ts';
import { ChargeForm } from './charges/charge-form.tsx';
import { DownloadMenu } from './download-menu.tsx';
import { ManualEntryForm } from './manual-entry-form.tsx';
import { parsePeriod } from './period.ts';
import { PeriodPicker } from './period-picker.tsx';
import { TimesheetView } from './timesheet-view.tsx';
import { getClientNames } from './totals.ts';
import { useTimesheet } from './use-timesheet.ts';

export default function TimesheetScreen() {
  const [urlState, setUrlState] = useUrlState<'from' | 'to' | 'client'>();
  const period = parsePeriod(urlState);
  const { client } = urlState;
  const settingsQuery = useSettings();
  const timesheetQuery = useTimesheet(period, client);
  // Starts the request in parallel with that of the timesheet.
  useSuggestions(period, client);
  useEffect(markTimesheetVisited, []);
  const timesheet = timesheetQuery.data;
  const hasNoCalendars = useCalendars().data?.length === 0;
  if (hasNoCalendars && !urlState.from && timesheet?.totals.length === 0)
    return <NoCalendarsPage title="Timesheet" />;

  const configuredClientNames = settingsQuery.data?.clients.map(({ name }) => name) ?? [];
  const clientOptions = new Set([
    ...configuredClientNames,
    ...(timesheet ? getClientNames(timesheet) : []),
    ...(client ? [client] : []),
  ]);
  return (
    <Page
      title="Timesheet"
      description={
        timesheet
          ? `Hours and money from your calendars, in ${timesheet.timeZone} time.`
          : 'Hours and money from your calendars.'
      }
      actions={
        <>
          <AddButton label="Add time" form={<ManualEntryForm period={period} client={client} />} />
          <AddButton label="Add a charge" form={<ChargeForm period={period} client={client} />} />
          <DownloadMenu period={period} client={client} />
        </>
      }
    >
      <Group justify="space-between" gap="sm">
        <PeriodPicker period={period} onChange={setUrlState} />
        <Select
          aria-label="Show one client"
          placeholder="All clients"
          w={{ base: '100%', xs: 200 }}
          searchable
          clearable
          limit={50}
          data={[...clientOptions]}
          value={client ?? null}
          onChange={(name) => setUrlState({ client: name })}
        />
      </Group>
      <QueryBoundary query={settingsQuery.isSuccess ? timesheetQuery : { ...settingsQuery, data: undefined }}>
        {(loadedTimesheet) => (
          <Box
            opacity={timesheetQuery.isPlaceholderData ? 0.5 : 1}
            inert={timesheetQuery.isPlaceholderData}
            aria-busy={timesheetQuery.isPlaceholderData}
          >
            <Stack>
              <TimesheetView timesheet={loadedTimesheet} configuredClientNames={configuredClientNames} />
            </Stack>
          </Box>
        )}
      </QueryBoundary>
    </Page>
  );
}
