import { DAY_MS } from '@calbus/ical';
import { toEpochDay } from '../event-rows.ts';
import type { RemovalCause } from './retained-series.ts';

export interface Period {
  start: number;
  end: number;
}

/** What one series lost in a sync. */
export interface Loss {
  lastOccurrence: Period;
  /** True if it also lost occurrences that had not ended. */
  includesFuture: boolean;
}

/** What syncs have observed about a feed's window. Stored as JSON, so the keys must not change. */
export interface AgeingState {
  /** Recent syncs that dropped old events: the epoch day, and the age of the youngest event. */
  drops?: [day: number, ageMs: number][];
  /** The age at which the feed is known to drop events. */
  windowMs?: number;
}

const MAX_OUTLIER_COUNT = 5;
const MIN_OUTLIER_GAP_MS = 180 * DAY_MS;
const AGE_TOLERANCE_MS = 1.5 * DAY_MS;
const REQUIRED_DROP_DAYS = 3;
const MAX_STORED_DROPS = 30;

/** Decides why past occurrences left a feed, and infers the feed's window. */
export class RemovalClassifier {
  readonly state: AgeingState;
  readonly #keepPast: boolean | null;
  readonly #now: number;
  /** The feed's earliest single events. */
  readonly #remainingEvents: Period[];

  constructor(state: AgeingState, keepPast: boolean | null, now: number, remainingEvents: Period[]) {
    this.state = { ...state };
    this.#keepPast = keepPast;
    this.#now = now;
    this.#remainingEvents = remainingEvents;
  }

  /** Whether `period` has ended, and the feed has no events that a rolling window would have dropped first. */
  mayHaveAged(period: Period): boolean {
    if (!(period.end <= this.#now)) return false;
    const olderEvents = this.#findOlderEvents(period);
    return (
      olderEvents.length <= MAX_OUTLIER_COUNT &&
      olderEvents.every(({ end }) => end < period.end - MIN_OUTLIER_GAP_MS)
    );
  }

  /** Records the age of the youngest of `losses` that may have aged out, and updates `state.windowMs`. */
  recordDrop(losses: Loss[]): void {
    const ageMs = losses
      .filter(({ lastOccurrence, includesFuture }) => !includesFuture && this.mayHaveAged(lastOccurrence))
      .reduce((min, { lastOccurrence }) => Math.min(min, this.#now - lastOccurrence.end), Infinity);
    if (ageMs === Infinity) return;
    const { drops = [], windowMs = Infinity } = this.state;
    const today = toEpochDay(this.#now);
    const similarDrops = drops.filter(([, dropAgeMs]) => Math.abs(dropAgeMs - ageMs) <= AGE_TOLERANCE_MS);
    if (similarDrops.some(([day]) => day === today)) return;
    this.state.drops = [...drops.slice(1 - MAX_STORED_DROPS), [today, ageMs]];
    if (new Set(similarDrops.map(([day]) => day)).size + 1 >= REQUIRED_DROP_DAYS)
      this.state.windowMs = Math.min(windowMs, ageMs, ...similarDrops.map(([, dropAgeMs]) => dropAgeMs));
  }

  /** Whether an occurrence that may have aged out, `ageMs` after its start, is known to have. */
  isKnownToHaveAged(ageMs: number): boolean {
    return this.#keepPast ?? ageMs >= (this.state.windowMs ?? Infinity) - AGE_TOLERANCE_MS;
  }

  /** Returns null if the occurrences are known to have aged out. */
  classify({ lastOccurrence, includesFuture }: Loss): RemovalCause | null {
    if (this.#keepPast === false || includesFuture || !this.mayHaveAged(lastOccurrence)) return 'deleted';
    const ageMs = this.#now - lastOccurrence.start;
    // Infrequent syncs overestimate the window, so an event that is only slightly younger stays undecided.
    if (ageMs < 0.75 * (this.state.windowMs ?? 0) - AGE_TOLERANCE_MS) return 'deleted';
    if (this.isKnownToHaveAged(ageMs)) return null;
    const isRecent = this.#now - lastOccurrence.end < DAY_MS;
    return isRecent || this.#findOlderEvents(lastOccurrence).length > 0 ? 'possibly_aged' : 'likely_aged';
  }

  /** A window can drop events by start or by end, so only an event that is older in both respects counts. */
  #findOlderEvents(period: Period): Period[] {
    return this.#remainingEvents.filter(({ start, end }) => start < period.start && end < period.end);
  }
}
