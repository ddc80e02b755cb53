import { type Suggestion, TimesheetRule } from '@calbus/protocol';
import { createRulePredicate, type TimesheetCalendar } from '@calbus/timesheet';
import type { Attribution, Client, Identifier, Match } from '../clients/attribution.ts';
import { getDistinct, indexBy } from '../collections.ts';
import type { Entry } from '../evidence/load-evidence.ts';

const MAX_IDENTIFIERS = 12;
const MAX_EXCEPTIONS = 8;
const MAX_NARROWED_MATCHES = 8;
/** One entry is quicker to assign than a rule for it is to read. */
const MIN_NARROWED_ENTRIES = 2;
/** Bounds the predicate evaluations of one identifier. */
const MAX_TESTED_REFINEMENTS = 40;

export interface RuleSet {
  /** Entries that these match stay unassigned. */
  exceptions: Match[];
  matches: Match[];
  sources: Suggestion['sources'];
}

const isValidMatch = (match: Match): boolean => TimesheetRule.safeParse({ match }).success;

/** Builds rules that, on their own, assign no entry but those that `attribution` gives to their client. */
export class RuleBuilder {
  readonly #attribution: Attribution;
  readonly #calendars: TimesheetCalendar[];

  constructor(attribution: Attribution, calendars: TimesheetCalendar[]) {
    this.#attribution = attribution;
    this.#calendars = calendars;
  }

  /** `targets` are the entries to assign. An identifier that adds none of them gets no rule. */
  buildRules(client: Client, targets: Entry[]): RuleSet {
    const ruleSet: RuleSet = { exceptions: [], matches: [], sources: [] };
    let remaining = targets;
    for (const identifier of client.identifiers
      .filter(({ entries }) => targets.some((entry) => entries.has(entry)))
      .slice(0, MAX_IDENTIFIERS)) {
      const claimed = remaining.filter((entry) => identifier.entries.has(entry));
      if (claimed.length === 0 || !identifier.match || !isValidMatch(identifier.match)) continue;
      const { exceptions, matches } = this.#restrictIdentifier(
        identifier,
        identifier.match,
        claimed,
        ruleSet.exceptions,
      );
      if (matches.length === 0) continue;
      ruleSet.exceptions.push(...exceptions);
      ruleSet.matches.push(...matches);
      ruleSet.sources = getDistinct([...ruleSet.sources, identifier.source]);
      remaining = this.#rejectMatches(remaining, [...exceptions, ...matches]);
    }
    return ruleSet;
  }

  /** Returns the identifier's match with exceptions, or else narrower matches that need none. */
  #restrictIdentifier(
    identifier: Identifier,
    match: Match,
    targets: Entry[],
    earlierExceptions: Match[],
  ): Omit<RuleSet, 'sources'> {
    const attribution = this.#attribution;
    const { client, isAmbiguous } = identifier;
    const matched = this.#filterMatches(attribution.entries, match);
    const foreign = matched.filter((entry) => attribution.getOwner(entry) !== client);
    const conflicts = this.#rejectMatches(
      foreign.filter(({ isReachable }) => isReachable),
      earlierExceptions,
    );

    // An exception would also hide the entry from its own client's tag or rules.
    if (!isAmbiguous && conflicts.every((entry) => !attribution.getOwner(entry))) {
      const owned = matched.filter((entry) => attribution.getOwner(entry) === client);
      const exceptions = this.#coverEntries(match, conflicts, owned, MAX_EXCEPTIONS, true);
      const isComplete = this.#rejectMatches(conflicts, exceptions).length === 0;
      if (isComplete && this.#rejectMatches(targets, exceptions).length > 0)
        return { exceptions, matches: [match] };
    }
    return {
      exceptions: [],
      matches: this.#coverEntries(match, targets, foreign, MAX_NARROWED_MATCHES, false),
    };
  }

  /** Selects up to `maxCount` refinements of `baseMatch` that match `entries`. Only an exception may match `avoided`. */
  #coverEntries(
    baseMatch: Match,
    entries: Entry[],
    avoided: Entry[],
    maxCount: number,
    isException: boolean,
  ): Match[] {
    const refinements = [
      ...indexBy(entries, (entry) =>
        this.#listRefinements(baseMatch, entry).map((match) => JSON.stringify(match)),
      ),
    ]
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, MAX_TESTED_REFINEMENTS)
      .map(([json]): Match => JSON.parse(json))
      .filter(isValidMatch)
      .map((match) => ({ match, avoidedCount: this.#filterMatches(avoided, match).length }))
      .filter(({ avoidedCount }) => isException || avoidedCount === 0)
      .sort((a, b) => a.avoidedCount - b.avoidedCount);
    const matches: Match[] = [];
    let remaining = entries;
    for (const { match } of refinements) {
      const unmatched = this.#rejectMatches(remaining, [match]);
      if (
        matches.length < maxCount &&
        remaining.length - unmatched.length >= (isException ? 1 : MIN_NARROWED_ENTRIES)
      ) {
        matches.push(match);
        remaining = unmatched;
      }
    }
    return matches;
  }

  /** Returns matches that `entry` meets and that imply `match`, the most general first. */
  #listRefinements(match: Match, entry: Entry): Match[] {
    const { text, phrases } = entry.title;
    const refinements = this.#attribution.listClaims(entry).flatMap(({ match: other }): Match | [] => {
      if (!other || other === match) return [];
      if (other.titleWords && match.titleWords) return { ...match, title: other.titleWords };
      return Object.keys(other).some((field) => field in match) ? [] : { ...match, ...other };
    });
    const label = phrases.find(
      ({ key, isLabel, isTicket }) => isLabel && !isTicket && key === match.titleWords?.toLowerCase(),
    );
    if (label) {
      const prefix = /[^\p{L}\p{N}]*$/u.exec(text.slice(0, label.offset))?.[0] ?? '';
      const suffix = /^[^\p{L}\p{N}]*/u.exec(text.slice(label.offset + label.text.length))?.[0] ?? '';
      refinements.push({ titleWords: `${prefix}${label.text}${suffix}`.trim() });
    }
    return [...refinements, { ...match, titleWords: text }];
  }

  #createPredicate(match: Match): (entry: Entry) => boolean {
    const isMatch = createRulePredicate(match, this.#calendars);
    return ({ copies, title }) => copies.some((copy) => isMatch(copy, title.key));
  }

  #filterMatches(entries: Entry[], match: Match): Entry[] {
    return entries.filter(this.#createPredicate(match));
  }

  #rejectMatches(entries: Entry[], matches: Match[]): Entry[] {
    const predicates = matches.map((match) => this.#createPredicate(match));
    return entries.filter((entry) => !predicates.some((isMatch) => isMatch(entry)));
  }
}
