import { getDistinct, indexBy, rankByFrequency } from '../collections.ts';
import type { DomainAnalysis } from '../domains/analyze-domains.ts';
import type { Entry } from '../evidence/load-evidence.ts';
import { type Attribution, type Client, hasDomain, listTitles } from './attribution.ts';

const MIN_PURITY = 0.6;
/** One title, even a recurring one, may be about another client than the contact's. */
const MIN_OWNED_TITLES = 2;
/** A contact who joins more of the meetings at clients' domains is a colleague or a subcontractor. */
const MAX_JOINT_TITLES = 2;

/** A participant who gets no rule: an address at a mail provider, or an apparent vendor. */
export interface Contact {
  meetings: Entry[];
  /** The clients that own any of `meetings`. */
  owners: Client[];
  /** The owner of most of the distinct titles, if there is one. */
  client: Client | undefined;
}

export function listContacts(
  attribution: Attribution,
  { isProviderAddress, vendors }: DomainAnalysis,
): Contact[] {
  const allMeetings = attribution.entries.filter(({ addresses }) => addresses.length > 0);
  const meetingsByAddress = indexBy(allMeetings, ({ addresses }) => addresses.filter(isProviderAddress));
  // An address in most meetings is the user's.
  return [...meetingsByAddress.values(), ...vendors.map(({ meetings }) => meetings)]
    .filter((meetings) => 2 * meetings.length <= allMeetings.length)
    .map((meetings) => {
      const titleOwners = [...Map.groupBy(meetings, ({ title }) => title).values()].flatMap((entries) =>
        getDistinct(entries.flatMap((entry) => attribution.getOwner(entry) ?? [])),
      );
      const [[client, ownedCount] = [undefined, 0]] = rankByFrequency(titleOwners);
      const isMajority = ownedCount >= Math.max(MIN_OWNED_TITLES, MIN_PURITY * titleOwners.length);
      return { meetings, owners: getDistinct(titleOwners), client: isMajority ? client : undefined };
    });
}

/** Claims the meetings of each contact whose client has no domain, so that no other client's rule assigns them. */
export function addContactIdentifiers(attribution: Attribution, contacts: Contact[]): void {
  for (const { client, meetings } of contacts)
    if (client && !hasDomain(client))
      attribution.addIdentifier({
        client,
        source: 'attendee_domain',
        match: undefined,
        entries: new Set(meetings),
      });
}

/** If any client has a contact and no domain, retracts the claims on meetings whose contact may be another client's. */
export function retractContactClaims(attribution: Attribution, contacts: Contact[]): void {
  if (!contacts.some(({ owners }) => !owners.every(hasDomain))) return;
  const hasDomainClaim = (entry: Entry): boolean =>
    attribution.listClaims(entry).some(({ match }) => match?.attendeeDomain);
  const doubtfulMeetings = contacts.flatMap(({ meetings, owners, client }) => {
    const jointMeetings = meetings.filter(hasDomainClaim);
    if (client || listTitles(jointMeetings).length > MAX_JOINT_TITLES) return [];
    return owners.length > 1 ? meetings : jointMeetings;
  });
  for (const entry of doubtfulMeetings)
    if (attribution.getOwner(entry))
      for (const claim of attribution.listClaims(entry)) claim.entries.delete(entry);
}
