import type { TimesheetEntry } from '@calbus/protocol';
import { foldCase } from '@calbus/protocol/text-matching';
import { Box, Checkbox, Text } from '@mantine/core';
import { useMemo, useRef, useState } from 'react';
import { formatPlural } from '../format/numbers.ts';
import { formatDay } from '../format/times.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { openDialog } from '../ui/dialog-form.tsx';
import { type Column, PagedTable } from '../ui/paged-table.tsx';
import { SearchInput } from '../ui/search-input.tsx';
import { usePagination } from '../ui/use-pagination.tsx';
import { isEditable } from './entries.ts';
import { useEntryColumns } from './entry-columns.tsx';
import { BulkAssignForm } from './selection/bulk-assign-form.tsx';
import { SelectionToolbar } from './selection/selection-toolbar.tsx';
import { handleShortcut, type ShortcutContext } from './selection/shortcuts.ts';
import { useEntrySelection } from './selection/use-entry-selection.ts';
import { useMarkPersonal } from './selection/use-mark-personal.ts';
import { useRowFocus } from './selection/use-row-focus.ts';
import type { TimesheetProps } from './timesheet-props.ts';
import { type ActionResult, useResultHandler } from './undo/undo-history.ts';

const PAGE_SIZE = 50;

/** Returns the `entries` whose title, client and project contain every word of `filterText`. */
function filterEntries(entries: TimesheetEntry[], filterText: string): TimesheetEntry[] {
  const words = foldCase(filterText).split(/\s+/).filter(Boolean);
  if (words.length === 0) return entries;
  return entries.filter(({ title, client, project }) => {
    const text = foldCase([title, client, project].join(' '));
    return words.every((word) => text.includes(word));
  });
}

export function EntriesTable(props: TimesheetProps & { entries: TimesheetEntry[] }) {
  const { timesheet } = props;
  const canWrite = useCanWrite();
  const [filterText, setFilterText] = useState('');
  const entries = useMemo(() => filterEntries(props.entries, filterText), [props.entries, filterText]);
  const { pageRows, startIndex, paginationControls, showRow } = usePagination(entries, PAGE_SIZE);
  const selection = useEntrySelection(entries);
  const containerRef = useRef<HTMLDivElement>(null);
  const focusRow = useRowFocus(containerRef, showRow);
  const entryColumns = useEntryColumns(props);
  const handleResult = useResultHandler();

  /** The index of the first edited row. If the edit removes that row, the next one takes its index. */
  const editedIndexRef = useRef(0);
  function finishEdit(result: ActionResult): void {
    selection.clearSelection();
    handleResult(result);
    // The timeout lets the refetched timesheet render first.
    setTimeout(() => focusRow(editedIndexRef.current));
  }
  const personalMutation = useMarkPersonal(timesheet, finishEdit);
  const createEditHandler =
    (startEdit: (editedEntries: TimesheetEntry[]) => void) => (editedEntries: TimesheetEntry[]) => {
      if (personalMutation.isPending) return;
      editedIndexRef.current = entries.indexOf(editedEntries[0] as TimesheetEntry);
      startEdit(editedEntries);
    };
  const context: ShortcutContext = {
    entries,
    selection,
    focusRow,
    markPersonal: createEditHandler(personalMutation.mutate),
    assignEntries: createEditHandler((editedEntries) =>
      openDialog(
        `Assign ${formatPlural(editedEntries.length, 'entry', 'entries')}`,
        <BulkAssignForm timesheet={timesheet} entries={editedEntries} onSaved={finishEdit} />,
      ),
    ),
  };

  const selectionColumn: Column<TimesheetEntry> = {
    title: 'Selected',
    kind: 'actions',
    renderCell: (entry) =>
      isEditable(entry) && (
        <Checkbox
          aria-label={`Select ${entry.title || '(No title)'} on ${formatDay(entry.date)}`}
          data-row-index={startIndex + pageRows.indexOf(entry)}
          checked={selection.isSelected(entry)}
          onChange={({ nativeEvent }) => selection.toggleEntry(entry, (nativeEvent as MouseEvent).shiftKey)}
        />
      ),
  };
  const filterInput = (
    <SearchInput
      label="Filter entries"
      size="xs"
      w={{ base: '100%', sm: 220 }}
      value={filterText}
      onChange={({ currentTarget }) => {
        setFilterText(currentTarget.value);
        showRow(0);
      }}
    />
  );
  return (
    <Box
      ref={containerRef}
      className="entries-panel"
      // Safari does not focus a clicked checkbox, so the container takes the focus for the shortcuts.
      tabIndex={-1}
      onKeyDown={canWrite ? (event) => handleShortcut(event, context) : undefined}
    >
      {canWrite ? (
        <SelectionToolbar
          context={context}
          isPending={personalMutation.isPending}
          filterInput={filterInput}
        />
      ) : (
        <Box px="md" py="xs">
          {filterInput}
        </Box>
      )}
      <PagedTable
        label="Entries"
        rows={pageRows}
        columns={canWrite ? [selectionColumn, ...entryColumns] : entryColumns}
        getRowKey={({ id }) => id}
        pageSize={PAGE_SIZE}
      />
      {entries.length === 0 && (
        <Text c="dimmed" ta="center" p="xl">
          No entry matches the filter.
        </Text>
      )}
      {paginationControls}
    </Box>
  );
}
