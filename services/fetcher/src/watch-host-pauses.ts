import { type Bus, subscribeToTopic, topics } from '@calbus/bus';
import type { FetchCommand } from '@calbus/protocol';
import { LRUCache } from 'lru-cache';

/** The scheduler republishes every active pause more often than this. */
const MAX_PAUSE_TTL_MS = 5000;
const MAX_PAUSES = 10_000;

/** Returns a function that reports whether a command's host was paused while the command was in its queue. */
export function watchHostPauses(bus: Bus): (command: FetchCommand) => boolean {
  const pauses = new LRUCache<string, true>({ max: MAX_PAUSES, ttl: MAX_PAUSE_TTL_MS });
  subscribeToTopic(bus, topics.hostPaused, {}, ({ host, userId, remainingMs }) =>
    pauses.set(`${host} ${userId}`, true, { ttl: Math.min(remainingMs, MAX_PAUSE_TTL_MS) }),
  );
  return ({ host, userId }) => pauses.has(`${host} `) || pauses.has(`${host} ${userId}`);
}
