import type { Job, SocketState } from '@calbus/client';
import { useSyncExternalStore } from 'react';

interface LiveState {
  socketState: SocketState;
  /** Keyed by calendar ID. */
  runningJobs: ReadonlyMap<string, Job>;
}

let liveState: LiveState = { socketState: 'connecting', runningJobs: new Map() };
const listeners = new Set<() => void>();

function addListener(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function updateLiveState(patch: Partial<LiveState>): void {
  liveState = { ...liveState, ...patch };
  for (const listener of listeners) listener();
}

export const useLiveState = <Selection>(selector: (liveState: LiveState) => Selection): Selection =>
  useSyncExternalStore(addListener, () => selector(liveState));

export const useRunningJob = (calendarId: string) =>
  useLiveState(({ runningJobs }) => runningJobs.get(calendarId));

const jobEndListeners = new Set<(job: Job) => void>();

/** Returns a function that removes `listener`. */
export function addJobEndListener(listener: (job: Job) => void): () => void {
  jobEndListeners.add(listener);
  return () => void jobEndListeners.delete(listener);
}

export function emitJobEnd(job: Job): void {
  for (const listener of jobEndListeners) listener(job);
}
