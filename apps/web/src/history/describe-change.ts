import type { CalendarChange, ChangeEffect, EventState, SeriesState } from '@calbus/protocol';
import { formatCount } from '../format/numbers.ts';
import { formatTimeSpan } from '../format/times.ts';
import { type ChangeSection, createSection, describeEffect } from './describe-effect.ts';
import { describeRule } from './describe-rule.ts';

/** In order of precedence. */
const EFFECT_LABELS = {
  moved: 'Moved',
  cancelled: 'Cancelled',
  restored: 'Back on',
  removed: 'Shortened',
  added: 'Extended',
  edited: 'Edited',
} as const;

const TYPE_LABELS = { added: 'Appeared', updated: 'Edited', removed: 'Gone', archived: 'Kept' } as const;

export interface ChangeDescription {
  label: (typeof EFFECT_LABELS)[ChangeEffect['type']] | (typeof TYPE_LABELS)[CalendarChange['type']];
  title: string;
  sections: ChangeSection[];
}

/** The API lists at most this many archived or discarded occurrences. */
const MAX_ARCHIVED_OCCURRENCES = 25;

const describeRules = ({ recurrence }: EventState): string =>
  recurrence?.rules.map(describeRule).join('; ') ?? '';

function describeState(state: EventState): string {
  const recurrence = describeRules(state) || (state.recurrence?.dates.length ? 'on other dates' : '');
  return [
    formatTimeSpan(state),
    recurrence && `repeats ${recurrence}`,
    state.status === 'CANCELLED' && 'cancelled',
  ]
    .filter(Boolean)
    .join(' · ');
}

/** Describes a series that was added, removed or archived. */
function describeSeries(state: SeriesState): ChangeSection[] {
  // The instances of a recurring master are its overrides, which are not further occurrences.
  if (state.recurrence || state.instances.length === 0) return [createSection(describeState(state))];
  const lines = [state, ...state.instances].map(describeState);
  const isCapped = state.archived && lines.length === MAX_ARCHIVED_OCCURRENCES;
  return [createSection(`${isCapped ? 'The first ' : ''}${formatCount(lines.length)} occurrences:`, lines)];
}

/** `continuation` is the later part of a series that this change split. */
function describeUpdate(
  { before, after, comparison }: CalendarChange,
  continuation: SeriesState | undefined,
): Omit<ChangeDescription, 'title'> {
  const [oldState, newState] = [before, continuation ?? after] as [SeriesState, SeriesState];
  const { effects = [], complete = true } = comparison ?? {};
  const [oldRules, newRules] = [describeRules(oldState), describeRules(newState)];
  // A split at the last occurrence leaves a single event, and the series still repeats.
  const hasNewRules = oldRules !== newRules && effects.length > 0 && (newRules !== '' || !continuation);
  const lines = [
    hasNewRules &&
      (newRules ? `Now repeats ${newRules}` : 'No longer repeats') + (oldRules && ` (was ${oldRules})`),
    oldState.timeZone !== newState.timeZone &&
      !oldState.allDay &&
      !newState.allDay &&
      `Time zone: ${oldState.timeZone ?? 'none'} → ${newState.timeZone ?? 'none'}`,
    effects.length === 0 && complete && `No occurrence changed: ${describeState(newState)}`,
    !complete && 'This series is too long to compare in full, so later changes may be missing.',
  ];
  const effectType = (Object.keys(EFFECT_LABELS) as ChangeEffect['type'][]).find((type) =>
    effects.some((effect) => effect.type === type),
  );
  const isRuleEdit = hasNewRules && (effectType === 'removed' || effectType === 'added');
  return {
    label: effectType && !isRuleEdit ? EFFECT_LABELS[effectType] : 'Edited',
    sections: [
      ...lines.flatMap((line) => (line ? createSection(line) : [])),
      ...effects.flatMap(describeEffect),
    ],
  };
}

/** Describes the changes of one version. A split series, and one that only aged off in part, is one item. */
export function describeChanges(changes: CalendarChange[]): ChangeDescription[] {
  const continuationsByUid = new Map(
    changes.flatMap(({ comparison, after }) =>
      comparison?.splitFrom && after ? [[comparison.splitFrom, after]] : [],
    ),
  );
  const archivedUids = new Set(changes.filter(({ type }) => type === 'archived').map(({ uid }) => uid));
  return changes.flatMap((change): ChangeDescription[] => {
    const { type, uid, before, after, comparison } = change;
    const continuation = type === 'updated' && uid !== null ? continuationsByUid.get(uid) : undefined;
    const state = continuation ?? after ?? before;
    if (comparison?.splitFrom || (comparison?.effects.length === 0 && archivedUids.has(uid))) return [];
    const title = state?.summary?.trim() || '(No title)';
    if (type === 'updated' && before && after) return [{ title, ...describeUpdate(change, continuation) }];
    const sections = state ? describeSeries(state) : [];
    if (type === 'archived') sections.push(createSection('It aged off the feed, and still counts'));
    return [{ title, label: TYPE_LABELS[type], sections }];
  });
}
