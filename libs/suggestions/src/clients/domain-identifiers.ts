import type { TimesheetRule } from '@calbus/protocol';
import { normalizeDomain } from '@calbus/timesheet';
import { getDistinct, rankByFrequency } from '../collections.ts';
import type { Organization } from '../domains/organizations.ts';
import { type Attribution, type Client, hasDomain, listTitles } from './attribution.ts';
import { formatDomainLabel, isAbbreviation, toNameKey } from './names.ts';

const MIN_AGREEMENT = 0.8;
const MIN_MERGE_SHARE = 0.5;

/** Returns the only known client whose name starts with the domain's `label`, as "Acme GmbH" does with "acme". */
function findClientByLongerName(knownClients: Client[], label: string): Client | undefined {
  const labelKey = toNameKey(label);
  const clients = knownClients.filter(({ name }) =>
    name.split(' ').some((_, index, words) => toNameKey(words.slice(0, index + 1).join('')) === labelKey),
  );
  return clients.length === 1 ? clients[0] : undefined;
}

/** Returns the client of the organization's meetings, or undefined if decisions divide them among several. */
function selectClient(
  attribution: Attribution,
  { label, meetings }: Organization,
  knownClients: Client[],
  ruleClient: Client | undefined,
): Client | undefined {
  const decidedMeetings = meetings.filter((entry) => attribution.getDecision(entry)?.client !== undefined);
  const [[decidedClient, agreeingCount] = [undefined, 0]] = rankByFrequency(
    decidedMeetings.map((entry) => attribution.getOwner(entry)),
  );
  const isRepresentative =
    decidedMeetings.length * 2 >= meetings.length || listTitles(decidedMeetings).length > 2;
  const isUnanimous = agreeingCount >= MIN_AGREEMENT * decidedMeetings.length;
  if (isRepresentative) return isUnanimous ? decidedClient : undefined;
  const namedClient =
    ruleClient ?? attribution.findClient(label) ?? findClientByLongerName(knownClients, label);
  if (namedClient) return namedClient;
  // A few decisions may be exceptions, so they count only for a client that has no domain yet.
  if (decidedClient && isUnanimous && decidedClient.identifiers.length === 0) return decidedClient;
  // The labels "acme" and "acme-labs" are one client if the meetings of the second name the first.
  const parent = attribution.findClient(label.split('-')[0] ?? '');
  const isParentNamed =
    parent &&
    meetings.some(({ title }) => title.words.some((word) => attribution.findClient(word) === parent));
  return isParentNamed && isAbbreviation(parent.name, label)
    ? parent
    : attribution.getOrAddClient(formatDomainLabel(label));
}

export function addDomainIdentifiers(
  attribution: Attribution,
  organizations: Organization[],
  rules: TimesheetRule[],
): void {
  const clientNamesByDomain = new Map<string, string>();
  for (const { match = {}, client } of rules)
    if (client && match.attendeeDomain && Object.keys(match).length === 1)
      clientNamesByDomain.getOrInsert(normalizeDomain(match.attendeeDomain), client);
  const knownClients = attribution.clients.filter(({ isKnown }) => isKnown);
  for (const organization of organizations) {
    const [name] = [...organization.meetingsByDomain.keys()].flatMap(
      (domain) => clientNamesByDomain.get(domain) ?? [],
    );
    const ruleClient = name === undefined ? undefined : attribution.findClient(name);
    const client = selectClient(attribution, organization, knownClients, ruleClient);
    if (!client) continue;
    attribution.addSpelling(client, organization.label);
    for (const [attendeeDomain, meetings] of organization.meetingsByDomain)
      attribution.addIdentifier({
        client,
        source: 'attendee_domain',
        match: { attendeeDomain },
        entries: new Set(meetings),
      });
  }
}

/** Moves a domain whose label no title has to the only other client that claims most of its meetings. */
export function mergeUnnamedClients(attribution: Attribution): void {
  for (const client of attribution.clients) {
    if (client.isNamed || client.identifiers.some(({ source }) => source !== 'attendee_domain')) continue;
    const meetings = client.identifiers.flatMap(({ entries }) => [...entries]);
    const claimants = meetings.flatMap((entry) =>
      getDistinct(
        attribution
          .listClaims(entry)
          .flatMap((claim) => (claim.source === 'attendee_domain' ? [] : claim.client)),
      ),
    );
    const [[targetClient, claimCount] = [undefined, 0]] = rankByFrequency(claimants);
    const minCount = Math.max(3, MIN_MERGE_SHARE * meetings.length, MIN_AGREEMENT * claimants.length);
    if (!targetClient || claimCount < minCount || hasDomain(targetClient)) continue;
    for (const identifier of client.identifiers) identifier.client = targetClient;
    targetClient.identifiers.unshift(...client.identifiers.splice(0));
  }
}

/**
 * A small client whose few meetings are joint ones is classified as a vendor. If other evidence shows a client of that
 * name, it claims those meetings, so that no other client's rule assigns them.
 */
export function addVendorIdentifiers(attribution: Attribution, vendors: Organization[]): void {
  const clients = [...attribution.groupByPlausibleOwner().keys()].filter((client) => !hasDomain(client));
  for (const { label, meetings } of vendors) {
    const client = clients.find(
      (candidate) => candidate === attribution.findClient(label) || isAbbreviation(candidate.name, label),
    );
    if (client)
      attribution.addIdentifier({
        client,
        source: 'attendee_domain',
        match: undefined,
        entries: new Set(meetings),
      });
  }
}
