import type { ChangeEffect } from '@calbus/protocol';
import { formatCount } from '../format/numbers.ts';
import { formatTimeSpan, formatTimeSpanWithoutDate, isSameLocalDay, type TimeSpan } from '../format/times.ts';
import { describeFields } from './describe-fields.ts';

/** A heading with a list, of which the first `previewCount` items are shown until it is expanded. */
export interface ChangeSection {
  heading: string;
  itemCount: number;
  previewCount: number;
  /** Lazy, because a list can have 1,000 items. */
  formatItem(index: number): string;
  /** Follows the last item. */
  footer?: string;
}

const DEFAULT_PREVIEW_COUNT = 10;

export function createSection(heading: string, items: string[] = []): ChangeSection {
  return {
    heading,
    itemCount: items.length,
    previewCount: DEFAULT_PREVIEW_COUNT,
    formatItem: (index) => items[index] as string,
  };
}

const EFFECT_VERBS = {
  moved: 'moved',
  edited: 'edited',
  cancelled: 'cancelled',
  restored: 'back on',
  removed: 'removed',
  added: 'added',
} as const;

function formatMove(before: TimeSpan, after: TimeSpan): string {
  const isWithinOneDay =
    !before.allDay &&
    !after.allDay &&
    [before.end, after.start, after.end].every((instant) => isSameLocalDay(before.start, instant));
  return `${formatTimeSpan(before)} → ${(isWithinOneDay ? formatTimeSpanWithoutDate : formatTimeSpan)(after)}`;
}

function describeOccurrences({ type, count, occurrences }: ChangeEffect): ChangeSection {
  const formatItem = (index: number) => {
    const { before, after } = occurrences[index] as ChangeEffect['occurrences'][number];
    return type === 'moved' && before && after
      ? formatMove(before, after)
      : formatTimeSpan((after ?? before) as TimeSpan);
  };
  const verb = EFFECT_VERBS[type];
  const itemCount = occurrences.length;
  if (count === 1)
    return createSection(`${verb.replace(/./, (letter) => letter.toUpperCase())}: ${formatItem(0)}`);
  if (count === null) {
    const footer = 'and so on';
    return { heading: `Occurrences ${verb}:`, itemCount, previewCount: itemCount, formatItem, footer };
  }
  return {
    heading: `${formatCount(count)} occurrences ${verb}:`,
    itemCount,
    // The occurrences of a moved or edited series all changed alike.
    previewCount: type === 'moved' || type === 'edited' ? 2 : DEFAULT_PREVIEW_COUNT,
    formatItem,
    footer: count > itemCount ? `and ${formatCount(count - itemCount)} later ones` : undefined,
  };
}

export function describeEffect(effect: ChangeEffect): ChangeSection[] {
  const fieldLines = effect.fields ? describeFields(effect.fields) : [];
  const fieldSections =
    fieldLines.length > DEFAULT_PREVIEW_COUNT
      ? [createSection(`${formatCount(fieldLines.length)} details changed:`, fieldLines)]
      : fieldLines.map((line) => createSection(line));
  return [describeOccurrences(effect), ...fieldSections];
}
