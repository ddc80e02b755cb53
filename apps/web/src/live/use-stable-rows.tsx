import { Box, Button } from '@mantine/core';
import { useHover, useMediaQuery } from '@mantine/hooks';
import { type ReactNode, useCallback, useState } from 'react';
import { formatCount } from '../format/numbers.ts';

interface Options<Row> {
  /** True if `row` is a later state than `displayedRow`. */
  isNewer(row: Row, displayedRow: Row): boolean;
  /** A touch screen reports no pointer position, so there the order is frozen while any row satisfies this. */
  freezesOnTouch?(row: Row): boolean;
}

/** Keeps the order of `displayedRows`. Returns the same array if `updates` has no later state of any. */
function applyUpdates<Row extends { id: string }>(
  displayedRows: Row[],
  updates: Row[],
  isNewer: Options<Row>['isNewer'],
): Row[] {
  const updatesById = new Map(updates.map((row) => [row.id, row]));
  const rows = displayedRows.map((row) => {
    const update = updatesById.get(row.id);
    return update && isNewer(update, row) ? update : row;
  });
  return rows.some((row, index) => row !== displayedRows[index]) ? rows : displayedRows;
}

/**
 * Follows `latestRows`, except that no row is added, removed or moved while the pointer is over the content of
 * `renderContainer`. Rows still update in place, and a button applies the deferred changes.
 */
export function useStableRows<Row extends { id: string }>(
  latestRows: Row[],
  { isNewer, freezesOnTouch }: Options<Row>,
) {
  const { ref, hovered: isHovered } = useHover<HTMLDivElement>();
  const isTouchScreen = useMediaQuery('(hover: none)');
  const [displayedRows, setDisplayedRows] = useState(latestRows);
  const isFrozen = isTouchScreen
    ? displayedRows.some((row) => freezesOnTouch?.(row))
    : isHovered && displayedRows.length > 0;
  const rows = isFrozen ? applyUpdates(displayedRows, latestRows, isNewer) : latestRows;
  if (rows !== displayedRows) setDisplayedRows(rows);

  /** For a row that may no longer be in `latestRows`. */
  const updateRow = useCallback(
    (row: Row) => {
      if (isFrozen) setDisplayedRows((currentRows) => applyUpdates(currentRows, [row], isNewer));
    },
    [isFrozen, isNewer],
  );

  const displayedIds = new Set(rows.map(({ id }) => id));
  const newRowCount = latestRows.filter(({ id }) => !displayedIds.has(id)).length;
  const renderContainer = (table: ReactNode) => (
    <Box ref={ref} pos="relative">
      {(newRowCount > 0 || rows.length !== latestRows.length) && (
        // Overlays the table's header, so that it does not move the rows either.
        <Button
          size="compact-xs"
          radius="xl"
          pos="absolute"
          top={6}
          right={8}
          onClick={() => setDisplayedRows(latestRows)}
        >
          {newRowCount > 0 ? `Show ${formatCount(newRowCount)} new` : 'Update the list'}
        </Button>
      )}
      {table}
    </Box>
  );
  return { rows, updateRow, renderContainer };
}
