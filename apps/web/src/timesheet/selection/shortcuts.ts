import type { TimesheetEntry } from '@calbus/protocol';
import type { KeyboardEvent } from 'react';
import { isEditable } from '../entries.ts';
import { MODIFIER_KEY_LABEL } from '../modifier-key.ts';
import type { EntrySelection } from './use-entry-selection.ts';
import { findRowIndex, focusFilter } from './use-row-focus.ts';

export const SHORTCUT_HINTS = [
  ['↑ ↓', 'move'],
  ['Space', 'select'],
  ['Shift ↑ ↓', 'range'],
  [`${MODIFIER_KEY_LABEL} A`, 'all'],
  ['A', 'assign'],
  ['P', 'personal'],
  ['/', 'filter'],
  ['Esc', 'clear'],
];

export interface ShortcutContext {
  /** The entries of all pages. */
  entries: TimesheetEntry[];
  selection: EntrySelection;
  focusRow(rowIndex: number): void;
  assignEntries(entries: TimesheetEntry[]): void;
  markPersonal(entries: TimesheetEntry[]): void;
}

/** Returns the handler of the key in `event`, or undefined if the key is not a shortcut. */
function findHandler(event: KeyboardEvent<HTMLElement>, context: ShortcutContext): (() => void) | undefined {
  const { entries, selection, focusRow } = context;
  const target = event.target as HTMLElement;
  const key = event.key.toLowerCase();
  const rowIndex = findRowIndex(target);
  const focusedEntry = entries[rowIndex ?? -1];

  function moveFocus(isDown: boolean): void {
    const nextIndex = isDown
      ? entries.findIndex((entry, index) => index > (rowIndex ?? -1) && isEditable(entry))
      : entries.findLastIndex((entry, index) => index < (rowIndex ?? 0) && isEditable(entry));
    const nextEntry = entries[nextIndex];
    if (!nextEntry) return;
    if (event.shiftKey && focusedEntry) selection.extendRange(focusedEntry, nextEntry);
    focusRow(nextIndex);
  }

  /** Without a selection, `action` applies to the focused entry. */
  const createEditHandler = (action: (entries: TimesheetEntry[]) => void) => () => {
    const { selectedEntries } = selection;
    const editedEntries = selectedEntries.length === 0 && focusedEntry ? [focusedEntry] : selectedEntries;
    if (editedEntries.length > 0 && !event.repeat) action(editedEntries);
  };

  if (event.altKey || event.nativeEvent.isComposing) return undefined;
  if (target.matches('[type=search]'))
    return key === 'enter' || key === 'arrowdown' ? () => moveFocus(true) : undefined;
  if (event.ctrlKey || event.metaKey) return key === 'a' ? selection.selectAll : undefined;
  const handlers: Record<string, () => void> = {
    arrowdown: () => moveFocus(true),
    arrowup: () => moveFocus(false),
    a: createEditHandler(context.assignEntries),
    p: createEditHandler(context.markPersonal),
    '/': () => focusFilter(event.currentTarget),
    escape: selection.clearSelection,
  };
  return handlers[key];
}

/** Handles `keydown` on the table's container, so that single-character shortcuts apply only while it has focus. */
export function handleShortcut(event: KeyboardEvent<HTMLElement>, context: ShortcutContext): void {
  const handler = findHandler(event, context);
  if (!handler) return;
  event.preventDefault();
  handler();
}
