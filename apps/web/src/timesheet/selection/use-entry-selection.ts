import type { TimesheetEntry } from '@calbus/protocol';
import { useMemo, useState } from 'react';
import { getSourceKey, isEditable } from '../entries.ts';

/** The last range, by entry ID. It is reapplied to `baseKeys` when its end moves, so that it can also shrink. */
interface Range {
  anchorId: string;
  endId: string;
  isSelecting: boolean;
  baseKeys: ReadonlySet<string>;
}

/**
 * Selects among the editable `entries` by source key, so all days of an occurrence are selected together.
 * An entry that leaves `entries` is deselected, so no action affects an entry that is not listed.
 */
export function useEntrySelection(entries: TimesheetEntry[]) {
  const keysByEntry = useMemo(
    () => new Map(entries.filter(isEditable).map((entry) => [entry, getSourceKey(entry)])),
    [entries],
  );
  const listedKeys = useMemo(() => new Set(keysByEntry.values()), [keysByEntry]);
  const [{ keys, range }, setState] = useState<{ keys: ReadonlySet<string>; range?: Range }>({
    keys: new Set(),
  });
  const retainedKeys = [...keys].filter((key) => listedKeys.has(key));
  if (retainedKeys.length < keys.size) setState({ keys: new Set(retainedKeys) });

  const selectableEntries = [...keysByEntry.keys()];
  const isSelected = (entry: TimesheetEntry): boolean => keys.has(keysByEntry.get(entry) ?? '');

  function applyRange(nextRange: Range): void {
    const { anchorId, endId, isSelecting, baseKeys } = nextRange;
    const endIndex = selectableEntries.findIndex(({ id }) => id === endId);
    const anchorIndex = selectableEntries.findIndex(({ id }) => id === anchorId);
    const indexes = anchorIndex < 0 ? [endIndex] : [anchorIndex, endIndex];
    const nextKeys = new Set(baseKeys);
    for (const entry of selectableEntries.slice(Math.min(...indexes), Math.max(...indexes) + 1))
      nextKeys[isSelecting ? 'add' : 'delete'](getSourceKey(entry));
    setState({ keys: nextKeys, range: nextRange });
  }

  const createRange = ({ id }: TimesheetEntry, isSelecting: boolean): Range => ({
    anchorId: id,
    endId: id,
    isSelecting,
    baseKeys: keys,
  });

  return {
    selectableCount: selectableEntries.length,
    selectedEntries: selectableEntries.filter(isSelected),
    isSelected,
    /** With `isRangeEnd`, gives the entries from the last toggled one to `entry` the state of the former. */
    toggleEntry(entry: TimesheetEntry, isRangeEnd: boolean): void {
      applyRange(
        isRangeEnd && range ? { ...range, endId: entry.id } : createRange(entry, !isSelected(entry)),
      );
    },
    /** Moves the end of the range from `entry` to `nextEntry`. Starts a range at `entry` if none ends there. */
    extendRange(entry: TimesheetEntry, nextEntry: TimesheetEntry): void {
      const isContinued = range?.endId === entry.id && range.isSelecting;
      applyRange({ ...(isContinued ? range : createRange(entry, true)), endId: nextEntry.id });
    },
    selectAll: () => setState({ keys: listedKeys }),
    clearSelection: () => setState({ keys: new Set() }),
  };
}

export type EntrySelection = ReturnType<typeof useEntrySelection>;
