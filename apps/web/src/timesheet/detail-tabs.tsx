import { Badge, Paper, Tabs } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { useMemo, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { formatCount } from '../format/numbers.ts';
import { ChargesTable } from './charges/charges-table.tsx';
import { ConflictsTable } from './conflicts-table.tsx';
import { DayTable } from './day-table.tsx';
import { DifferencesTable } from './differences-table.tsx';
import { listEntries } from './entries.ts';
import { EntriesTable } from './entries-table.tsx';
import { LeftOutTable } from './left-out-table.tsx';
import { focusFilter } from './selection/use-row-focus.ts';
import type { TimesheetProps } from './timesheet-props.ts';

const SHOW_UNASSIGNED_EVENT = 'calbus-show-unassigned';

/** Scrolls to the unassigned entries, and focuses their filter. */
export const focusUnassignedEntries = () => dispatchEvent(new Event(SHOW_UNASSIGNED_EVENT));

export function DetailTabs(props: TimesheetProps) {
  const { timesheet } = props;
  const { entries } = timesheet;
  const unassignedEntries = useMemo(() => entries.filter(({ client }) => client === null), [entries]);
  const listedEntries = useMemo(() => listEntries(timesheet), [timesheet]);
  const tabs = [
    { name: 'Entries', rows: listedEntries, panel: <EntriesTable {...props} entries={listedEntries} /> },
    { name: 'By day', rows: entries, panel: <DayTable {...props} />, isCountHidden: true },
    {
      name: 'Unassigned',
      rows: unassignedEntries,
      panel: <EntriesTable {...props} entries={unassignedEntries} />,
    },
    { name: 'Charges', rows: timesheet.charges, panel: <ChargesTable {...props} /> },
    {
      name: 'Conflicts',
      rows: timesheet.conflicts,
      panel: <ConflictsTable timesheet={timesheet} />,
      color: 'yellow',
    },
    { name: 'Left out', rows: timesheet.leftOut, panel: <LeftOutTable timesheet={timesheet} /> },
    {
      name: 'Since locking',
      rows: timesheet.differences,
      panel: <DifferencesTable timesheet={timesheet} />,
      color: 'yellow',
    },
  ].filter(({ rows }) => rows.length > 0);
  const [selectedTabId, setSelectedTabId] = useState<string | null>(null);
  const activeTab = tabs.find(({ name }) => toTabId(name) === selectedTabId) ?? tabs[0];
  const containerRef = useRef<HTMLDivElement>(null);
  useWindowEvent(SHOW_UNASSIGNED_EVENT, () => {
    flushSync(() => setSelectedTabId(toTabId('Unassigned')));
    containerRef.current?.scrollIntoView();
    focusFilter(containerRef.current);
  });
  if (tabs.length === 0) return null;
  return (
    <Paper ref={containerRef} className="detail-tabs">
      <Tabs value={activeTab && toTabId(activeTab.name)} onChange={setSelectedTabId} keepMounted={false}>
        <Tabs.List px="xs" pt={4}>
          {tabs.map(({ name, rows, isCountHidden, color = 'gray' }) => (
            <Tabs.Tab
              key={name}
              value={toTabId(name)}
              rightSection={
                !isCountHidden && (
                  <Badge size="sm" color={color}>
                    {formatCount(rows.length)}
                  </Badge>
                )
              }
            >
              {name}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {tabs.map(({ name, panel }) => (
          <Tabs.Panel key={name} value={toTabId(name)}>
            {panel}
          </Tabs.Panel>
        ))}
      </Tabs>
    </Paper>
  );
}

const toTabId = (name: string): string => name.replace(' ', '-');
