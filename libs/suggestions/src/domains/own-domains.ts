import { inferOwnAddresses, type TimesheetRequest } from '@calbus/timesheet';
import { getDistinct, getShare, indexBy } from '../collections.ts';
import type { Entry } from '../evidence/load-evidence.ts';
import type { TitleIndex } from '../evidence/title-index.ts';
import { type DomainReader, getDomainLabel, getHost } from './domain-reader.ts';

const MIN_ATTENDANCE_SHARE = 0.8;
const MIN_EXTERNAL_MEETING_SHARE = 0.3;

/** Returns the addresses that are in nearly all of one calendar's `meetings`, and often with other hosts. */
function inferCalendarOwners(meetings: Entry[], titleIndex: TitleIndex, readDomain: DomainReader): string[] {
  const meetingsByAddress = indexBy(meetings, ({ addresses }) => addresses);
  const hasSeveralHosts = ({ addresses }: Entry): boolean => new Set(addresses.map(getHost)).size > 1;
  const frequentAddresses = [...meetingsByAddress]
    .filter(([, attended]) => attended.length >= MIN_ATTENDANCE_SHARE * meetings.length)
    .filter(([, attended]) => getShare(attended, hasSeveralHosts) >= MIN_EXTERNAL_MEETING_SHARE)
    .map(([address]) => address);
  const addressesByHost = Map.groupBy(meetingsByAddress.keys(), getHost);

  // The contact at a user's main client attends as often. Titles name the client, and it has more addresses.
  function getOwnerScore(address: string): number {
    const domain = readDomain(address);
    const isNamed = domain !== undefined && titleIndex.findTerms(getDomainLabel(domain)).length > 0;
    const hasColleagues = (addressesByHost.get(getHost(address))?.length ?? 0) > 1;
    const attendedCount = meetingsByAddress.get(address)?.length ?? 0;
    return attendedCount * 8 + (domain ? 0 : 4) + (isNamed ? 0 : 2) + (hasColleagues ? 0 : 1);
  }

  const maxScore = Math.max(...frequentAddresses.map(getOwnerScore));
  return frequentAddresses.filter((address) => getOwnerScore(address) === maxScore);
}

/** Returns the labels of the user's domains: those of the settings and feeds, and without `me` inferred ones. */
export function findOwnDomainLabels(
  { settings, calendars = [] }: TimesheetRequest,
  entries: Entry[],
  titleIndex: TitleIndex,
  readDomain: DomainReader,
): Set<string> {
  const meetings = entries.filter(({ addresses }) => addresses.length > 0);
  const feedOwners = new Map(calendars.map((calendar) => [calendar.id, inferOwnAddresses(calendar)]));
  const meetingsByCalendar = indexBy(meetings, ({ copies }) => copies.map(({ calendarId }) => calendarId));
  const addresses = settings.me?.length
    ? settings.me
    : [...meetingsByCalendar].flatMap(([calendarId = '', calendarMeetings]) => {
        const owners = feedOwners.get(calendarId) ?? [];
        return owners.length > 0 ? owners : inferCalendarOwners(calendarMeetings, titleIndex, readDomain);
      });
  const domains = getDistinct([...addresses, settings.seller?.email ?? '']).flatMap(
    (address) => readDomain(address.toLowerCase()) ?? [],
  );
  return new Set(domains.map(getDomainLabel));
}
