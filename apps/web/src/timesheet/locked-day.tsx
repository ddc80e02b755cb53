import type { TimesheetLock } from '@calbus/protocol';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/client.ts';
import { findClient } from '../billing/clients.ts';
import { useSettings } from '../billing/settings.ts';
import { formatPeriod } from '../format/times.ts';
import { Notice } from '../ui/notice.tsx';
import { findNextOpenDate } from './open-periods.ts';
import { findClientLocks } from './unbilled-periods.ts';

export interface LockedDay {
  lock: TimesheetLock;
  /** The day on which a correction of `lock` is billed. */
  correctionDate: string;
}

/** Returns the name of the listed client that has `text` as its name or alias, or else the trimmed `text`. */
export function useListedClientName(text: string): string {
  const clients = useSettings().data?.clients ?? [];
  return findClient(clients, text)?.name ?? text.trim();
}

/** Returns undefined unless one of `dates` is locked for the client with this name or alias. */
export function useLockedDay(clientName: string, dates: string[]): LockedDay | undefined {
  // The displayed timesheet has only the locks of its own period and client.
  const { data: locks = [] } = useQuery({
    queryKey: ['timesheet', 'locks'],
    queryFn: ({ signal }) => api.all('listLocks', {}, { signal }),
  });
  const clientLocks = findClientLocks(locks, useListedClientName(clientName));
  const lock = clientLocks.find(({ from, to }) => dates.some((date) => from <= date && date < to));
  return lock && { lock, correctionDate: findNextOpenDate(lock.from, clientLocks) };
}

export function LockedDayNotice({
  lockedDay: { lock },
  children,
}: {
  lockedDay: LockedDay;
  children: ReactNode;
}) {
  return (
    <Notice color="yellow">
      <b>
        {lock.client} is locked for {formatPeriod(lock.from, lock.to)},
      </b>{' '}
      so that total stays as invoiced. {children}
    </Notice>
  );
}
