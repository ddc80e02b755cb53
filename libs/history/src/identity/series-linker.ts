import { hashText } from '@calbus/ical';
import { toEpochDay } from '../event-rows.ts';
import { getDayShift, shareDates } from './day-shift.ts';
import { hashInstanceDate } from './occurrence-ids.ts';
import { type PairingRule, pairUnambiguous } from './pair-unambiguous.ts';
import {
  createEditRules,
  type ReplacementContext,
  SAME_CONTENT_RULES,
  SAME_START_RULE,
} from './replacement-rules.ts';
import type { SeriesIdentity } from './series-identities.ts';
import type { SeriesSummary } from './series-summary.ts';
import {
  findTruncation,
  RETITLED_SPLIT_RULES,
  SAME_NAME_SPLIT_RULES,
  type Truncation,
} from './split-rules.ts';

/** The series of one sync. Each summary's `identity` is the stored one. */
export interface SeriesChanges {
  updated: [before: SeriesSummary, after: SeriesSummary][];
  removed: SeriesSummary[];
  added: SeriesSummary[];
  /** Series that left the feed in an earlier sync, and may have returned. */
  absent: SeriesSummary[];
}

type LinkContext = ReplacementContext & { isRollingFeed: boolean; version: number };

/** Finds the predecessor of each updated or added series, and derives the series' `identity` from it. */
export class SeriesLinker {
  /** Maps an earlier revision to the revision in the feed. Excludes the later part of a split. */
  readonly successors = new Map<SeriesSummary, SeriesSummary>();
  /** The identities to store, by UID hash. */
  readonly changedIdentities = new Map<number, SeriesIdentity>();
  readonly #context: LinkContext;
  readonly #unlinkedAdded: Set<SeriesSummary>;
  readonly #truncations = new Set<Truncation>();

  constructor({ updated, removed, added, absent }: SeriesChanges, context: LinkContext) {
    this.#context = context;
    this.#unlinkedAdded = new Set(added);
    const [unlinkedRemoved, unlinkedAbsent] = [new Set(removed), new Set(absent)];
    for (const [before, after] of updated) this.#linkRevisions(before, after);

    // In order of decreasing certainty.
    const getUidKey = ({ feedUidHash }: SeriesSummary) => `${feedUidHash}`;
    this.#linkReplacements(unlinkedAbsent, [
      { getLeftKeys: (series) => [getUidKey(series)], getRightKey: getUidKey },
    ]);
    this.#linkReplacements(unlinkedRemoved, [...SAME_CONTENT_RULES, SAME_START_RULE]);
    this.#linkReplacements(unlinkedAbsent, SAME_CONTENT_RULES);
    this.#linkSplits(SAME_NAME_SPLIT_RULES);
    this.#linkReplacements(unlinkedRemoved, createEditRules(context));
    this.#linkSplits([...SAME_NAME_SPLIT_RULES, ...RETITLED_SPLIT_RULES]);
  }

  #linkReplacements(
    candidates: Set<SeriesSummary>,
    rules: PairingRule<SeriesSummary, SeriesSummary>[],
  ): void {
    const { regeneratesUids, version } = this.#context;
    for (const [before, after] of pairUnambiguous(candidates, this.#unlinkedAdded, rules)) {
      this.#linkRevisions(before, after);
      // If the old UID returns beside its replacement, the two must not share occurrence IDs.
      if (!regeneratesUids && before.baseUidHash !== null && before.uidHash !== after.uidHash)
        this.changedIdentities.getOrInsert(before.uidHash, {
          origin: hashText(`${before.uidHash} ${version}`),
          dayOffset: 0,
        });
    }
  }

  #linkRevisions(before: SeriesSummary, after: SeriesSummary): void {
    const { origin, dayOffset } = before.identity;
    const dayShift = getDayShift(before.pattern, after.pattern, this.#context.isRollingFeed);
    this.#setIdentity(after, { origin, dayOffset: dayOffset + dayShift });
    this.successors.set(before, after);
    const truncation = this.#unlinkedAdded.size > 0 && findTruncation(before, after);
    if (truncation) this.#truncations.add(truncation);
  }

  #linkSplits(rules: PairingRule<Truncation, SeriesSummary>[]): void {
    for (const [{ before, lostTime }, after] of pairUnambiguous(
      this.#truncations,
      this.#unlinkedAdded,
      rules,
    )) {
      const { identity } = before;
      const { kind, firstTime } = after.pattern;
      // A single event's occurrence ID is its origin.
      if (kind === 'single') {
        this.#setIdentity(after, { origin: hashInstanceDate(identity, lostTime), dayOffset: 0 });
        continue;
      }
      // A start before `lostTime` must be shifted, or it would take the ID of an instance that remains.
      const dayShift = toEpochDay(firstTime) - toEpochDay(lostTime);
      const keepsDates = dayShift >= 0 && shareDates(before.pattern, after.pattern);
      this.#setIdentity(after, { ...identity, dayOffset: identity.dayOffset + (keepsDates ? 0 : dayShift) });
    }
  }

  #setIdentity(series: SeriesSummary, identity: SeriesIdentity): void {
    if (series.identity.origin === identity.origin && series.identity.dayOffset === identity.dayOffset)
      return;
    series.identity = identity;
    this.changedIdentities.set(series.uidHash, identity);
  }
}
