import { getDistinct, getShare, indexBy } from '../collections.ts';
import type { Entry } from '../evidence/load-evidence.ts';
import type { TitleIndex } from '../evidence/title-index.ts';
import { type DomainReader, getDomainLabel } from './domain-reader.ts';

/** A larger meeting is a conference, which says nothing about who works for whom. */
const MAX_ORGANIZATIONS_PER_MEETING = 8;
const MIN_VENDOR_SHARE = 0.2;
/** An organization is no client if this share of its meetings is with a higher-ranked one. */
const MIN_ACCOMPANYING_SHARE = 0.5;
const MIN_SOLO_TITLES = 3;

export interface Organization {
  /** The first label of each of its domains. */
  label: string;
  meetingsByDomain: Map<string, Entry[]>;
  meetings: Entry[];
}

/** Each list has the organization with the most meetings first. */
export interface Organizations {
  /** Those that may be clients. */
  organizations: Organization[];
  /** Those that attend for others: they join the meetings of several organizations, or mostly those of one. */
  vendors: Organization[];
}

export function findOrganizations(
  entries: Entry[],
  ownLabels: Set<string>,
  titleIndex: TitleIndex,
  readDomain: DomainReader,
): Organizations {
  const meetingsByDomain = indexBy(entries, ({ addresses }) =>
    addresses.flatMap((address) => readDomain(address) ?? []),
  );
  const organizations = [...Map.groupBy(meetingsByDomain, ([domain]) => getDomainLabel(domain))]
    .filter(([label]) => !ownLabels.has(label))
    .map(([label, domains]) => ({
      label,
      meetingsByDomain: new Map(domains),
      meetings: getDistinct(domains.flatMap(([, meetings]) => meetings)),
    }))
    .sort((a, b) => b.meetings.length - a.meetings.length);
  const attendeesByMeeting = indexBy(organizations, ({ meetings }) => meetings);
  const listMentions = ({ label }: Organization) =>
    titleIndex.findTerms(label).flatMap((term) => term.mentions);
  const namedByTitle = indexBy(organizations, (organization) =>
    listMentions(organization).map(({ title }) => title),
  );

  // An organization is more independent if it has more meetings alone, or else if more titles name it.
  const ranks = new Map(
    organizations.map((organization) => {
      const soleMeetings = organization.meetings.filter(
        (entry) => attendeesByMeeting.get(entry)?.length === 1,
      );
      return [organization, soleMeetings.length + listMentions(organization).length];
    }),
  );

  function isIndependent(organization: Organization): boolean {
    const { meetings } = organization;
    // A client with few meetings may have mostly joint ones, but solo work names it.
    const [shortLabel = ''] = organization.label.split('-');
    const mentions = getDistinct([organization.label, shortLabel])
      .flatMap((name) => titleIndex.findTerms(name))
      .flatMap((term) => term.mentions);
    const soloMentions = mentions.filter((mention) =>
      titleIndex.listEntries([mention]).some(({ addresses }) => addresses.length === 0),
    );
    if (soloMentions.length >= MIN_SOLO_TITLES) return true;
    const rank = ranks.get(organization) ?? 0;
    const isNamedIn = ({ title }: Entry): boolean => namedByTitle.get(title)?.includes(organization) ?? false;

    function listHigherRanked(entry: Entry): Organization[] {
      const attendees = attendeesByMeeting.get(entry) ?? [];
      if (attendees.length > MAX_ORGANIZATIONS_PER_MEETING) return [];
      return attendees.filter((other) => (ranks.get(other) ?? 0) > rank);
    }
    const listOtherOrganizations = (entry: Entry): Organization[] =>
      isNamedIn(entry) ? [] : [...listHigherRanked(entry), ...(namedByTitle.get(entry.title) ?? [])];

    if (
      getShare(meetings, (entry) => !isNamedIn(entry) && listHigherRanked(entry).length > 0) >=
      MIN_ACCOMPANYING_SHARE
    )
      return false;
    // One joint meeting, even a recurring one, does not make a client a vendor.
    const sharedMeetings = meetings.filter((entry) => listOtherOrganizations(entry).length > 0);
    return (
      sharedMeetings.length < Math.max(3, MIN_VENDOR_SHARE * meetings.length) ||
      new Set(sharedMeetings.flatMap(listOtherOrganizations)).size < 2
    );
  }

  const groups = Map.groupBy(organizations, isIndependent);
  return { organizations: groups.get(true) ?? [], vendors: groups.get(false) ?? [] };
}
