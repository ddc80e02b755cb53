import { type CalendarEvent, formatOccurrence, type Occurrence } from '@calbus/ical';
import { type ChangeEffect, type EditedFields, MAX_EFFECT_OCCURRENCES } from '@calbus/protocol';
import { findEditedFields } from './edited-fields.ts';
import type { Instance } from './expand-revisions.ts';

const MAX_ENDLESS_EFFECT_OCCURRENCES = 3;

interface AffectedOccurrence {
  before: Occurrence | undefined;
  after: Occurrence | undefined;
  /** The earlier of the two starts. */
  start: number;
}

interface EffectGroup {
  type: ChangeEffect['type'];
  fields: EditedFields | undefined;
  occurrences: AffectedOccurrence[];
}

/** The groups of the occurrences that two events define. */
interface EventPairGroups {
  moved: EffectGroup;
  edited: EffectGroup | undefined;
}

function toTimeSpan(occurrence: Occurrence | undefined) {
  if (!occurrence) return null;
  const { start, end, allDay } = formatOccurrence(occurrence);
  return { start, end, allDay };
}

const isMoved = (before: Occurrence, after: Occurrence): boolean =>
  before.start !== after.start || before.end !== after.end || !before.allDayRange !== !after.allDayRange;

/** Classifies the differences between instances, and groups the occurrences that changed in the same way. */
export class EffectCollector {
  readonly #groups: EffectGroup[] = [];
  readonly #groupsByKey = new Map<string, EffectGroup>();
  readonly #groupsByEventPair = new Map<CalendarEvent, Map<CalendarEvent, EventPairGroups>>();

  /** An instance that is undefined does not exist on that side. */
  addInstances(beforeInstance: Instance | undefined, afterInstance: Instance | undefined): void {
    const [before, after] = [beforeInstance, afterInstance].map((instance) =>
      instance?.isCancelled ? undefined : instance?.occurrence,
    );
    const affected = { before, after, start: Math.min(before?.start ?? Infinity, after?.start ?? Infinity) };
    if (before && after) {
      const { moved, edited } = this.#getEventPairGroups(before, after);
      if (isMoved(before, after)) moved.occurrences.push(affected);
      edited?.occurrences.push(affected);
    } else if (before) this.#getGroup(afterInstance ? 'cancelled' : 'removed').occurrences.push(affected);
    else if (after) this.#getGroup(beforeInstance ? 'restored' : 'added').occurrences.push(affected);
  }

  /** Returns the effects, ordered by their first occurrence. One that extends past `tailStart` has no count. */
  getEffects(tailStart: number): ChangeEffect[] {
    const groups = this.#groups.filter(({ occurrences }) => occurrences.length > 0);
    for (const { occurrences } of groups) occurrences.sort((a, b) => a.start - b.start);
    const getFirstStart = ({ occurrences }: EffectGroup) => (occurrences[0] as AffectedOccurrence).start;
    return groups
      .sort((a, b) => getFirstStart(a) - getFirstStart(b))
      .map(({ type, fields, occurrences }) => {
        const isEndless = (occurrences.at(-1) as AffectedOccurrence).start > tailStart;
        return {
          type,
          count: isEndless ? null : occurrences.length,
          occurrences: occurrences
            .slice(0, isEndless ? MAX_ENDLESS_EFFECT_OCCURRENCES : MAX_EFFECT_OCCURRENCES)
            .map(({ before, after }) => ({ before: toTimeSpan(before), after: toTimeSpan(after) })),
          fields: fields ?? null,
        };
      });
  }

  #getEventPairGroups(before: Occurrence, after: Occurrence): EventPairGroups {
    return this.#groupsByEventPair
      .getOrInsertComputed(before.event, () => new Map())
      .getOrInsertComputed(after.event, () => {
        const fields = findEditedFields(before, after);
        return { moved: this.#createGroup('moved'), edited: fields && this.#getGroup('edited', fields) };
      });
  }

  #getGroup(type: EffectGroup['type'], fields?: EditedFields): EffectGroup {
    return this.#groupsByKey.getOrInsertComputed(JSON.stringify([type, fields]), () =>
      this.#createGroup(type, fields),
    );
  }

  #createGroup(type: EffectGroup['type'], fields?: EditedFields): EffectGroup {
    const group = { type, fields, occurrences: [] };
    this.#groups.push(group);
    return group;
  }
}
