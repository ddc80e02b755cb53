import type { LockWithLineItems, TimesheetEntry, TimesheetLock } from '@calbus/protocol';
import { containsDate } from '../local-days.ts';
import type { NameNormalizer } from '../name-normalizer.ts';

export const getLockedEntryId = (lock: TimesheetLock, entryId: string): string => `${lock.id}/${entryId}`;

export class LockIndex {
  readonly locks: LockWithLineItems[];
  readonly #lockIds: Set<string>;
  readonly #locksByClient: Map<string | null, LockWithLineItems[]>;
  readonly #entriesByClientAndDate = new Map<string, Map<string, TimesheetEntry[]>>();

  constructor(locks: LockWithLineItems[], nameNormalizer: NameNormalizer) {
    this.locks = locks.map(({ lock, lines }) => ({
      lock: { ...lock, client: nameNormalizer.normalizeClient(lock.client) ?? lock.client },
      lines,
    }));
    this.#lockIds = new Set(locks.map(({ lock }) => lock.id));
    this.#locksByClient = Map.groupBy(this.locks, ({ lock }) => lock.client);
  }

  findLock(client: string | null, date: string): TimesheetLock | undefined {
    return this.#locksByClient.get(client)?.find(({ lock }) => containsDate(lock, date))?.lock;
  }

  /** True for a correction of time whose lock has been removed, and for the reversal of one. */
  isOrphanedCorrection({ correction, billedMinutes }: TimesheetEntry): boolean {
    return correction !== undefined && billedMinutes !== 0 && !this.#lockIds.has(correction.lockId);
  }

  listLocks(client: string): LockWithLineItems[] {
    return this.#locksByClient.get(client) ?? [];
  }

  /** Returns the client's locked entries on `date`, without corrections. */
  listDayEntries(client: string, date: string): TimesheetEntry[] {
    const entriesByDate = this.#entriesByClientAndDate.getOrInsertComputed(client, () =>
      Map.groupBy(
        this.listLocks(client).flatMap(({ lines }) =>
          lines.flatMap(({ entry }) => (entry.correction ? [] : entry)),
        ),
        (entry) => entry.date,
      ),
    );
    return entriesByDate.get(date) ?? [];
  }

  /** Returns the first day, from `firstDate` on, that is not locked for `client`. */
  findOpenDate(client: string, firstDate: string): string {
    let date = firstDate;
    for (let lock = this.findLock(client, date); lock; lock = this.findLock(client, date)) date = lock.to;
    return date;
  }
}
