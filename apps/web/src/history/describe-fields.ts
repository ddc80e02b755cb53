import type { EditedFields, EventDetails } from '@calbus/protocol';

type Attendee = NonNullable<EventDetails['attendees']>[number];

const FIELD_LABELS = {
  location: 'Place',
  url: 'Link',
  conferences: 'Meeting link',
  categories: 'Categories',
  status: 'Status',
  class: 'Visibility',
  showAs: 'Shown as',
  organizer: 'Organizer',
} as const;

const RESPONSES: Record<string, string> = {
  ACCEPTED: 'accepted',
  DECLINED: 'declined',
  TENTATIVE: 'accepted tentatively',
};

const getPersonName = ({ name, email }: Attendee): string => name ?? email ?? 'Unnamed';

/** Returns the text of each field in `FIELD_LABELS`, which is undefined or empty if it has no value. */
const formatValues = (details: EventDetails): Record<keyof typeof FIELD_LABELS, string | undefined> => ({
  location: details.location?.trim(),
  url: details.url?.trim(),
  conferences: details.conferences?.map(({ url }) => url).join(', '),
  categories: details.categories?.join(', '),
  status: details.status?.toLowerCase(),
  class: details.class?.toLowerCase(),
  showAs: details.showAs?.replace('_', ' '),
  organizer: details.organizer ? getPersonName(details.organizer) : undefined,
});

function describeAttendees(before: Attendee[], after: Attendee[]): string[] {
  const getKey = (attendee: Attendee) => attendee.email?.toLowerCase() ?? attendee.name;
  const previousByKey = new Map(before.map((attendee) => [getKey(attendee), attendee]));
  const currentKeys = new Set(after.map(getKey));
  const lines = after.flatMap((attendee) => {
    const previous = previousByKey.get(getKey(attendee));
    if (!previous) return `${getPersonName(attendee)} was invited`;
    if (previous.status === attendee.status) return [];
    return `${getPersonName(attendee)} ${RESPONSES[String(attendee.status)] ?? 'has not answered'}`;
  });
  for (const attendee of before)
    if (!currentKeys.has(getKey(attendee))) lines.push(`${getPersonName(attendee)} is no longer invited`);
  return lines.length > 0 ? lines : ['Guest details changed'];
}

/** Returns one line for each edited field, and for each guest. */
export function describeFields({ before, after }: EditedFields): string[] {
  const lines: string[] = [];
  if ('summary' in after) lines.push(`Renamed from “${before.summary ?? ''}” to “${after.summary ?? ''}”`);
  const [oldValues, newValues] = [formatValues(before), formatValues(after)];
  for (const [name, label] of Object.entries(FIELD_LABELS) as [keyof typeof FIELD_LABELS, string][]) {
    if (!(name in after)) continue;
    // A tentative status implies a tentative `showAs`.
    if (name === 'showAs' && 'status' in after && [before.showAs, after.showAs].includes('tentative'))
      continue;
    const [oldValue, newValue] = [oldValues[name] || 'none', newValues[name] || 'none'];
    lines.push(oldValue === newValue ? `${label} details changed` : `${label}: ${oldValue} → ${newValue}`);
  }
  if ('description' in after)
    lines.push(after.description ? `Notes ${before.description ? 'changed' : 'added'}` : 'Notes removed');
  if (before.attendees && after.attendees)
    lines.push(...describeAttendees(before.attendees, after.attendees));
  return lines;
}
