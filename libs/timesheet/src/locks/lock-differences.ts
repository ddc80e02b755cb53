import type { LockDifference, LockWithLineItems, TimesheetEntry, TimesheetLock } from '@calbus/protocol';
import { containsDate } from '../local-days.ts';

/** Serializes the fields that an invoice shows. IDs are omitted, since a changed ID is not a difference. */
function getContentKey(entry: TimesheetEntry): string {
  const { date, start, end, title, project, minutes, billedMinutes, rate, currency } = entry;
  return JSON.stringify([
    date,
    start,
    end,
    title,
    project,
    minutes,
    billedMinutes,
    rate && Number(rate),
    currency,
    entry.billedDays,
    entry.includedMinutes ?? 0,
  ]);
}

function getIdentityKey({ date, occurrence, id }: TimesheetEntry): string {
  return occurrence?.uid ? `${date}\n${occurrence.uid}\n${occurrence.recurrenceId}` : id;
}

/** Equals `WorkItem.identity`. Undefined if the source provides no stable identity. */
const getStableId = ({ occurrence, manualEntryId }: TimesheetEntry): string | undefined =>
  occurrence?.id ?? manualEntryId ?? undefined;

const getSlotKey = ({ id, end }: TimesheetEntry): string => `${id}\n${end}`;

/** Returns where the removed entry `before` is now, given the `candidates` that have its identity. */
function findDestination(
  { before }: LockDifference,
  lock: TimesheetLock,
  candidates: TimesheetEntry[],
): LockDifference['movedTo'] {
  const destination = candidates.find(({ date }) => date === before?.date) ?? candidates[0];
  if (!destination) return undefined;
  const { date, start, end, client, occurrence } = destination;
  // An occurrence of several days that keeps its start or its end was shortened, and not moved.
  const isShortened =
    occurrence !== null &&
    (occurrence.start === before?.occurrence?.start || occurrence.end === before?.occurrence?.end);
  if (client === lock.client && (isShortened || containsDate(lock, date))) return undefined;
  return { date, start, end, client };
}

/** `findCurrentEntries` returns the entries of one identity, on all loaded days and for all clients. */
export function findLockDifferences(
  { lock, lines }: LockWithLineItems,
  currentEntries: TimesheetEntry[],
  findCurrentEntries: (identity: string) => TimesheetEntry[],
): LockDifference[] {
  const lockedEntries = lines.flatMap(({ entry }) =>
    entry.correction ? [] : { ...entry, client: lock.client },
  );
  // An entry that another lock had billed was locked with reduced minutes, which is not a change.
  const creditedSlots = new Set(
    lockedEntries.filter(({ flags }) => flags.includes('already_billed')).map(getSlotKey),
  );
  const unchangedSlots = creditedSlots.intersection(new Set(currentEntries.map(getSlotKey)));
  const isComparable = (entry: TimesheetEntry): boolean => !unchangedSlots.has(getSlotKey(entry));

  const unmatchedByContent = Map.groupBy(currentEntries.filter(isComparable), getContentKey);
  const changedOrRemovedEntries = lockedEntries
    .filter(isComparable)
    .filter((entry) => !unmatchedByContent.get(getContentKey(entry))?.pop());
  const unmatchedByIdentity = Map.groupBy([...unmatchedByContent.values()].flat(), getIdentityKey);
  const differences = changedOrRemovedEntries.map((before): LockDifference => {
    const after = unmatchedByIdentity.get(getIdentityKey(before))?.pop() ?? null;
    return { lockId: lock.id, type: after ? 'changed' : 'removed', date: before.date, before, after };
  });

  const unmatchedByStableId = Map.groupBy([...unmatchedByIdentity.values()].flat(), getStableId);
  for (const difference of differences) {
    const stableId = difference.before && !difference.after && getStableId(difference.before);
    if (!stableId) continue;
    const after = unmatchedByStableId.get(stableId)?.shift();
    const movedTo = after ? undefined : findDestination(difference, lock, findCurrentEntries(stableId));
    Object.assign(difference, after && { type: 'changed', after }, movedTo && { movedTo });
  }
  for (const after of [...unmatchedByStableId.values()].flat())
    differences.push({ lockId: lock.id, type: 'added', date: after.date, before: null, after });
  return differences;
}
