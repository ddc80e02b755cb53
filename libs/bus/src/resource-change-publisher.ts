import type { Resource } from '@calbus/protocol';
import type { Bus } from './bus.ts';
import { publishEvent, topics } from './topics.ts';

/** The audience of a resource that only admins may read. */
export const ADMIN_AUDIENCE_ID = 'admins';

const PUBLISH_DELAY_MS = 200;

/** Merges changes, so that a process publishes at most one event per audience every `PUBLISH_DELAY_MS`. */
export class ResourceChangePublisher {
  readonly #bus: Bus;
  readonly #pendingResourcesByAudienceId = new Map<string, Set<Resource>>();
  #timer: NodeJS.Timeout | undefined;

  constructor(bus: Bus) {
    this.#bus = bus;
    bus.runtime.addShutdownHook(() => this.#publishPendingChanges());
  }

  /** Must be called after the commit, because subscribers respond by reading `resource`. */
  recordChange(audienceId: string, resource: Resource): void {
    this.#pendingResourcesByAudienceId.getOrInsertComputed(audienceId, () => new Set()).add(resource);
    this.#schedulePublish();
  }

  #schedulePublish(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      // `publishEvent` drops messages while disconnected.
      if (this.#bus.isConnected) this.#publishPendingChanges();
      else this.#schedulePublish();
    }, PUBLISH_DELAY_MS).unref();
  }

  #publishPendingChanges(): void {
    for (const [audienceId, resources] of this.#pendingResourcesByAudienceId)
      publishEvent(this.#bus, topics.resourcesChanged, { audienceId, resources: [...resources] });
    this.#pendingResourcesByAudienceId.clear();
  }
}
