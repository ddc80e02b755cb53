import {
  getOccurrenceKey,
  type LockedLineItem,
  type TimesheetEntry,
  type TimesheetLock,
} from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import type { MeetingIndex } from '../meetings/meeting-index.ts';
import { type DaySegment, toWholeSeconds } from '../work-item.ts';
import type { LockIndex } from './lock-index.ts';

/** What one client was billed for one occurrence or manual entry, and what its locked days hold now. */
export interface Account {
  client: string;
  /** The same in every period. */
  identity: string;
  /** The work item's key if it is loaded. Accounts of different clients for the same time share it. */
  key: string;
  /** The day at a day rate, or the month under a retainer. Only time within one scope is interchangeable. */
  scope: string;
  /** The meeting is private now, whatever `lines` recorded. */
  isPrivate?: boolean;
  /** The meeting is missing because its calendar was deleted. Its time stays billed, and is not a difference. */
  isCalendarAbsent?: boolean;
  /** Set if the meeting is missing because its feed no longer lists it. */
  removalId?: string | undefined;
  lines: LockedLineItem[];
  segments: DaySegment[];
  /** The latest lock among `lines` and `segments`. */
  lock: TimesheetLock;
  /** The IDs of all locks among `lines` and `segments`. */
  lockIds: Set<string>;
  /** Due minus billed: positive if time is unbilled, and negative if too much was billed. */
  differenceSeconds: number;
}

export interface Ledger {
  accounts: Account[];
  /** The lines whose meeting is now private. */
  privateLines: Set<LockedLineItem>;
}

export const getEntryIdentity = ({ occurrence, manualEntryId }: TimesheetEntry): string =>
  occurrence ? (occurrence.id ?? getOccurrenceKey(occurrence)) : (manualEntryId as string);

export async function buildLedger(
  segments: DaySegment[],
  lockIndex: LockIndex,
  meetingIndex: MeetingIndex,
  { isCalendarAbsent }: CalculationContext,
): Promise<Ledger> {
  const accounts = new Map<string, Account>();
  const privateLines = new Set<LockedLineItem>();

  // An occurrence that its orphaned adjustment restores has segments, but no meeting.
  const keysByIdentity = new Map(segments.map(({ workItem }) => [workItem.identity, workItem.key]));

  function getAccount(lock: TimesheetLock, key: string, identity: string): Account {
    const { client } = lock;
    const account = accounts.getOrInsertComputed(`${client}\n${key}`, () => ({
      client,
      identity,
      key,
      scope: '',
      lines: [],
      segments: [],
      lock,
      lockIds: new Set(),
      differenceSeconds: 0,
    }));
    account.lockIds.add(lock.id);
    if (lock.to > account.lock.to) account.lock = lock;
    return account;
  }

  for (const { lock, lines } of lockIndex.locks) {
    for (const line of lines) {
      const { occurrence, billedMinutes } = line.entry;
      const meeting = occurrence ? (await meetingIndex.findMeeting(occurrence))?.meeting : undefined;
      if (meeting?.some(({ isPrivate }) => isPrivate)) privateLines.add(line);
      if (billedMinutes === 0 || lockIndex.isOrphanedCorrection(line.entry)) continue;
      const identity = getEntryIdentity(line.entry);
      const isAbsent = occurrence !== null && !meeting && isCalendarAbsent(occurrence.calendarId);
      const key = isAbsent
        ? `absent ${identity}`
        : (meeting?.[0].key ?? keysByIdentity.get(identity) ?? identity);
      const account = getAccount(lock, key, identity);
      account.isCalendarAbsent = isAbsent;
      account.lines.push(line);
      if (occurrence && !meeting) account.removalId = await meetingIndex.findRemovalId(occurrence);
      account.isPrivate ||= privateLines.has(line);
      account.differenceSeconds -= toWholeSeconds(billedMinutes);
    }
  }
  for (const segment of segments) {
    const { client, key, identity } = segment.workItem;
    const lock = segment.billedSeconds > 0 && lockIndex.findLock(client, segment.date);
    if (!lock) continue;
    const account = getAccount(lock, key, identity);
    account.segments.push(segment);
    account.differenceSeconds += segment.billedSeconds;
  }
  return { accounts: [...accounts.values()], privateLines };
}
