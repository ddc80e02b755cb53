import { Button, Checkbox, Group, Kbd, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { formatCount, formatHours } from '../../format/numbers.ts';
import { sumValues } from '../totals.ts';
import { SHORTCUT_HINTS, type ShortcutContext } from './shortcuts.ts';

interface Props {
  context: ShortcutContext;
  isPending: boolean;
  filterInput: ReactNode;
}

export function SelectionToolbar({ context, isPending, filterInput }: Props) {
  const { selection, assignEntries, markPersonal } = context;
  const { selectedEntries, selectableCount } = selection;
  const selectedCount = selectedEntries.length;
  const isAllSelected = selectedCount > 0 && selectedCount === selectableCount;
  const selectedMinutes = sumValues(selectedEntries.map(({ minutes }) => minutes));
  return (
    <>
      <Group className="selection-toolbar" px="md" py="xs" gap="xs">
        <Checkbox
          label={`Select all ${formatCount(selectableCount)}`}
          checked={isAllSelected}
          indeterminate={selectedCount > 0 && !isAllSelected}
          disabled={selectableCount === 0}
          onChange={isAllSelected ? selection.clearSelection : selection.selectAll}
        />
        <Text role="status" fw={600} flex="1 0 auto" ta="right" className="tabular-numbers">
          {selectedCount > 0 && `${formatCount(selectedCount)} selected · ${formatHours(selectedMinutes)} h`}
        </Text>
        <Group gap="xs" wrap="nowrap">
          <Button
            size="xs"
            aria-keyshortcuts="A"
            disabled={selectedCount === 0}
            onClick={() => assignEntries(selectedEntries)}
          >
            Assign selected
          </Button>
          <Button
            size="xs"
            variant="default"
            aria-keyshortcuts="P"
            disabled={selectedCount === 0}
            loading={isPending}
            onClick={() => markPersonal(selectedEntries)}
          >
            Mark as personal
          </Button>
        </Group>
        {filterInput}
      </Group>
      <Group px="md" pb={4} gap="4px 14px" visibleFrom="sm" role="note" aria-label="Keyboard shortcuts">
        {SHORTCUT_HINTS.map(([keys, action]) => (
          <Text key={keys} size="xs" c="dimmed">
            <Kbd size="xs">{keys}</Kbd> {action}
          </Text>
        ))}
      </Group>
    </>
  );
}
