import {
  type AdjustedOccurrence,
  getOccurrenceKey,
  type ManualEntry,
  type OccurrenceRef,
} from '@calbus/protocol';
import type { CalculationContext } from './calculation-context.ts';
import type { MeetingCopy } from './meetings/meeting-copies.ts';
import type { NameNormalizer } from './name-normalizer.ts';
import { type Assignment, OverlapTier, toWholeSeconds, type WorkItem } from './work-item.ts';

function normalizeAssignment(
  { title, client, project, billable }: Assignment,
  nameNormalizer: NameNormalizer,
  isUnlistedTag = false,
): Assignment & Pick<WorkItem, 'tier'> {
  const clientName = nameNormalizer.normalizeClient(client);
  let tier: OverlapTier = isUnlistedTag ? OverlapTier.unlistedTag : OverlapTier.billable;
  if (!billable) tier = OverlapTier.nonBillable;
  if (client === null) tier = OverlapTier.unassigned;
  return {
    title,
    client: clientName,
    project: nameNormalizer.normalizeProject(clientName, project),
    billable,
    tier,
  };
}

/** An entry keeps the reference under which its adjustment is stored, so that a later edit replaces that adjustment. */
function selectReference({ occurrence, key }: MeetingCopy, stored: OccurrenceRef | undefined): OccurrenceRef {
  if (!stored) return occurrence;
  const isSameReference = stored.id
    ? stored.id === occurrence.id && stored.calendarId === occurrence.calendarId
    : getOccurrenceKey(stored) === key;
  return isSameReference ? occurrence : stored;
}

export function createMeetingWorkItem(
  copy: MeetingCopy,
  adjustedOccurrence: AdjustedOccurrence | undefined,
  isPrivate: boolean,
  { settings, days, nameNormalizer }: CalculationContext,
): WorkItem {
  const { key, assignment, isAllDay, occurrence } = copy;
  const adjustment = adjustedOccurrence?.adjustment ?? null;
  const {
    title = assignment.title,
    client = assignment.client,
    billable = assignment.billable,
    minutes,
  } = adjustment ?? {};
  // Reassignment clears `project`, so that its name is not disclosed to another client.
  const isSameClient =
    nameNormalizer.normalizeClient(client) === nameNormalizer.normalizeClient(assignment.client);
  const { project = isSameClient ? assignment.project : null } = adjustment ?? {};
  const start = days.parseInstant(occurrence.start);
  const flags: WorkItem['flags'] = [];
  if (isAllDay) flags.push('all_day');
  if (adjustment) flags.push('adjusted');
  if (copy.isArchived) flags.push('archived');
  if (isPrivate && adjustment?.title === undefined) flags.push('private');
  const isUnlistedTag = assignment.isUnlistedTag && adjustment?.client === undefined;
  return {
    key,
    identity: occurrence.id ?? key,
    start,
    end:
      isAllDay || minutes === undefined ? days.parseInstant(occurrence.end) : start + toWholeSeconds(minutes),
    secondsPerDay: isAllDay ? toWholeSeconds(minutes ?? settings.allDayHours * 60) : null,
    flags,
    occurrence: selectReference(copy, adjustedOccurrence?.occurrence),
    adjustment,
    manualEntryId: null,
    ...normalizeAssignment({ title, client, project, billable }, nameNormalizer, isUnlistedTag),
  };
}

export function createManualWorkItem(
  entry: ManualEntry,
  { days, nameNormalizer }: CalculationContext,
): WorkItem {
  const start = days.parseInstant(entry.date);
  return {
    key: entry.id,
    identity: entry.id,
    start,
    end: start,
    secondsPerDay: toWholeSeconds(entry.minutes),
    flags: ['manual'],
    occurrence: null,
    adjustment: null,
    manualEntryId: entry.id,
    ...normalizeAssignment({ ...entry, title: entry.title ?? '' }, nameNormalizer),
  };
}
