import type { TimesheetRule } from '@calbus/protocol';
import { type AssignmentResult, normalizeDomain } from '../assigner.ts';
import type { CalculationContext } from '../calculation-context.ts';
import { inferOwnAddresses } from '../calendars.ts';
import type { SourceOccurrence } from '../occurrence-reader.ts';

/** The limit of DNS. It bounds the lookups of parent domains. */
const MAX_HOST_LENGTH = 253;

/** A participant's mail host, and the clients of the rules that name it or a parent domain. */
export interface ClientHost {
  host: string;
  clients: string[];
}

interface AssignedCopy {
  assignment: AssignmentResult;
  clientHosts: ClientHost[] | undefined;
}

const isBillingDomainRule = ({ match, client, billable, excluded }: TimesheetRule): boolean =>
  match?.attendeeDomain !== undefined && client !== undefined && billable !== false && !excluded;

/** Returns undefined if no rule bills a client by `attendeeDomain`. The reader omits the user's own addresses. */
export function createClientHostReader({
  settings,
  calendars,
  nameNormalizer,
}: CalculationContext): ((occurrence: SourceOccurrence) => ClientHost[]) | undefined {
  const rulesByDomain = Map.groupBy(settings.rules.filter(isBillingDomainRule), ({ match }) =>
    normalizeDomain(match?.attendeeDomain ?? ''),
  );
  if (rulesByDomain.size === 0) return undefined;
  const ownAddresses = new Set(
    (settings.me?.length ? settings.me : calendars.flatMap(inferOwnAddresses)).map((address) =>
      address.toLowerCase().replace(/^mailto:/, ''),
    ),
  );

  function readAddress(email: string): ClientHost[] {
    const address = email.toLowerCase();
    if (!address.includes('@') || ownAddresses.has(address)) return [];
    const host = address.slice(address.lastIndexOf('@') + 1).slice(-MAX_HOST_LENGTH);
    const clients = host
      .split('.')
      .flatMap((_, index, labels) => rulesByDomain.get(labels.slice(index).join('.')) ?? [])
      .flatMap(({ client = null }) => nameNormalizer.normalizeClient(client) ?? []);
    return clients.length > 0 ? [{ host, clients }] : [];
  }

  const hostsByAddress = new Map<string, ClientHost[]>();
  return ({ organizer, attendees }) => [
    ...new Set(
      [organizer, ...attendees].flatMap((participant) =>
        hostsByAddress.getOrInsertComputed(participant?.email ?? '', readAddress),
      ),
    ),
  ];
}

/**
 * Returns the sorted hosts of the participants that rules give only to other clients than the meeting's. It is empty if
 * a tag or a rule with several conditions assigns the meeting, since either is a specific decision.
 */
export function listOtherClientHosts(
  meeting: [AssignedCopy, ...AssignedCopy[]],
  { settings, nameNormalizer }: CalculationContext,
): string[] {
  const [{ assignment, clientHosts }] = meeting;
  const rule = clientHosts && settings.rules[assignment.rank];
  if (!rule?.client || Object.values(rule.match ?? {}).filter(Boolean).length > 1) return [];
  const client = nameNormalizer.normalizeClient(rule.client) ?? '';
  const hosts = meeting
    .flatMap((copy) => copy.clientHosts ?? [])
    .flatMap(({ host, clients }) => (clients.includes(client) ? [] : host));
  return [...new Set(hosts)].sort();
}
