import { type Bus, getHostKey, publishEvent, subscribeToTopic, topics } from '@calbus/bus';
import { LRUCache } from 'lru-cache';

const RESPONSIVE_TTL_MS = 30_000;
const MAX_HOSTS = 20_000;

/** The hosts that have recently sent a complete response to any fetcher. */
export class ResponsiveHosts {
  readonly #bus: Bus;
  readonly #hostKeys = new LRUCache<string, true>({ max: MAX_HOSTS, ttl: RESPONSIVE_TTL_MS });

  constructor(bus: Bus) {
    this.#bus = bus;
    subscribeToTopic(bus, topics.hostResponded, {}, ({ hostKey }) => this.#hostKeys.set(hostKey, true));
  }

  isResponsive(hostKey: string | undefined): boolean {
    return hostKey !== undefined && this.#hostKeys.has(hostKey);
  }

  recordResponse(host: string): void {
    const hostKey = getHostKey(host);
    if (this.#hostKeys.getRemainingTTL(hostKey) > RESPONSIVE_TTL_MS / 2) return;
    this.#hostKeys.set(hostKey, true);
    publishEvent(this.#bus, topics.hostResponded, { hostKey });
  }
}
