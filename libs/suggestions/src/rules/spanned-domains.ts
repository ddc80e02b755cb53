import type { RuleSpanWarning, SpannedDomain, TimesheetRule } from '@calbus/protocol';
import type { OccurrenceReader, TimesheetRequest } from '@calbus/timesheet';
import { attributeDomains } from '../clients/attribute-entries.ts';
import type { Client } from '../clients/attribution.ts';
import { indexBy } from '../collections.ts';
import { analyzeDomains, type DomainAnalysis } from '../domains/analyze-domains.ts';
import { type Entry, loadEvidence } from '../evidence/load-evidence.ts';

const MAX_NAMED_DOMAINS = 5;

/** A rule that has an `attendeeDomain` too is confined to that domain's meetings. */
function isTitleRule({ match = {}, client, excluded }: TimesheetRule = {}): boolean {
  return !!client && !excluded && !match.attendeeDomain && !!(match.title ?? match.titleWords);
}

/** Returns the domains of each title rule that assigns a meeting of another client, by rule index. */
export function findRuleSpans(
  request: TimesheetRequest,
  entries: Entry[],
  analysis: DomainAnalysis,
): Map<number, SpannedDomain[]> {
  const { rules } = request.settings;
  const getRuleIndex = ({ decision }: Entry): number[] =>
    decision?.source === 'rule' && isTitleRule(rules[decision.ruleIndex]) ? [decision.ruleIndex] : [];
  const entriesByRule = indexBy(entries, getRuleIndex);
  // The rules under test must not decide whose domain each is.
  const testedEntries = new Set([...entriesByRule.values()].flat());
  const attribution = attributeDomains(request, entries, analysis, testedEntries);
  const plausibleClients = attribution.groupByPlausibleOwner();

  const spans = new Map<number, SpannedDomain[]>();
  for (const [ruleIndex, ruleEntries] of [...entriesByRule].sort(([a], [b]) => a - b)) {
    // A joint meeting is no sign that the rule is too wide.
    const entriesByClaim = indexBy(ruleEntries, (entry) => {
      const claims = attribution.listClaims(entry);
      return claims.every(({ client }) => client === claims[0]?.client) ? claims : [];
    });
    const clients = new Set<Client>(entriesByClaim.keys().map(({ client }) => client));
    const ruleClient = attribution.findClient(rules[ruleIndex]?.client ?? '');
    // An unknown domain may be the rule's client's, unless that client has one already.
    const isOtherClient = (client: Client): boolean =>
      client !== ruleClient &&
      (client.isKnown || (plausibleClients.has(client) && !!ruleClient?.identifiers.length));
    if (clients.size < 2 && !clients.values().some(isOtherClient)) continue;
    const domains = [...entriesByClaim].map(([{ match, client }, { length }]) => ({
      domain: match?.attendeeDomain ?? '',
      client: client.isKnown ? client.name : null,
      entryCount: length,
    }));
    spans.set(
      ruleIndex,
      domains.sort((a, b) => b.entryCount - a.entryCount),
    );
  }
  return spans;
}

export function createSpanWarning(
  { match = {}, client }: TimesheetRule,
  ruleIndex: number,
  domains: SpannedDomain[],
): RuleSpanWarning {
  const names = domains.slice(0, MAX_NAMED_DOMAINS).map(({ domain }) => domain);
  if (domains.length > names.length) names.push(`${domains.length - names.length} more`);
  const domainList = new Intl.ListFormat('en').format(names);
  const conclusion =
    domains.length > 1 ? 'They look like different clients.' : 'That looks like another client.';
  const message = `The rule for titles with "${match.titleWords ?? match.title}" assigns meetings with ${domainList} to ${client}. ${conclusion}`;
  return { ruleIndex, message, domains };
}

/** Returns the domains of the meetings that the rule at `ruleIndex` assigns, if any is another client's. */
export async function findSpannedDomains(
  request: TimesheetRequest,
  ruleIndex: number,
  readOccurrences: OccurrenceReader,
): Promise<SpannedDomain[]> {
  if (!isTitleRule(request.settings.rules[ruleIndex])) return [];
  const entries = await loadEvidence(request, readOccurrences);
  return findRuleSpans(request, entries, await analyzeDomains(request, entries)).get(ruleIndex) ?? [];
}
