import { DAY_MS } from './wall-time.ts';

/** A change of UTC offset that takes effect at `atInstant`. */
export interface OffsetTransition {
  atInstant: number;
  offsetBeforeMs: number;
  offsetAfterMs: number;
}

/** The UTC offset immediately before a time range, and the transitions within the range in order. */
export interface OffsetBlock {
  initialOffsetMs: number;
  transitions: OffsetTransition[];
}

/** Converts between wall times and instants, using a transition table that is loaded lazily in blocks. */
export class Zone {
  readonly name: string;
  readonly #loadBlock: (from: number, to: number) => OffsetBlock;
  readonly #blockMs: number;
  readonly #blocks = new Map<number, OffsetBlock>();
  // The constant-offset range of the most recent lookup.
  #cachedFrom = 0;
  #cachedTo = 0;
  #cachedOffsetMs = 0;

  constructor(name: string, blockMs: number, loadBlock: (from: number, to: number) => OffsetBlock) {
    this.name = name;
    this.#blockMs = blockMs;
    this.#loadBlock = loadBlock;
  }

  /** Returns the UTC offset in ms, positive east of Greenwich. */
  getOffsetAt(instant: number): number {
    if (instant >= this.#cachedFrom && instant < this.#cachedTo) return this.#cachedOffsetMs;
    const blockIndex = Math.floor(instant / this.#blockMs);
    const { initialOffsetMs, transitions } = this.#getBlock(blockIndex);
    this.#cachedFrom = blockIndex * this.#blockMs;
    this.#cachedTo = this.#cachedFrom + this.#blockMs;
    this.#cachedOffsetMs = initialOffsetMs;
    for (const { atInstant, offsetAfterMs } of transitions) {
      if (atInstant > instant) {
        this.#cachedTo = atInstant;
        break;
      }
      this.#cachedFrom = atInstant;
      this.#cachedOffsetMs = offsetAfterMs;
    }
    return this.#cachedOffsetMs;
  }

  toWallTime(instant: number): number {
    return instant + this.getOffsetAt(instant);
  }

  /**
   * A time in a gap uses the offset before the gap; an ambiguous time resolves to the earlier instant (RFC
   * 5545 3.3.5).
   */
  toInstant(wallTime: number): number {
    const offsetBeforeMs = this.getOffsetAt(wallTime - DAY_MS);
    if (this.getOffsetAt(wallTime - offsetBeforeMs) === offsetBeforeMs) return wallTime - offsetBeforeMs;
    const offsetAfterMs = this.getOffsetAt(wallTime + DAY_MS);
    return (
      wallTime -
      (this.getOffsetAt(wallTime - offsetAfterMs) === offsetAfterMs ? offsetAfterMs : offsetBeforeMs)
    );
  }

  /** Returns a lower bound on the wall times that resolve to `instant` or later. */
  getEarliestWallTime(instant: number): number {
    return instant + Math.min(this.getOffsetAt(instant - DAY_MS), this.getOffsetAt(instant + DAY_MS));
  }

  /** Returns an upper bound on the wall times that resolve to `instant` or earlier. */
  getLatestWallTime(instant: number): number {
    return instant + Math.max(this.getOffsetAt(instant - DAY_MS), this.getOffsetAt(instant + DAY_MS));
  }

  /** Returns the transitions with `from <= atInstant < to`. Both bounds must be finite. */
  getTransitions(from: number, to: number): OffsetTransition[] {
    const transitions: OffsetTransition[] = [];
    for (let blockIndex = Math.floor(from / this.#blockMs); blockIndex * this.#blockMs < to; blockIndex++)
      transitions.push(
        ...this.#getBlock(blockIndex).transitions.filter(
          ({ atInstant }) => atInstant >= from && atInstant < to,
        ),
      );
    return transitions;
  }

  #getBlock(blockIndex: number): OffsetBlock {
    let block = this.#blocks.get(blockIndex);
    if (!block) {
      block = this.#loadBlock(blockIndex * this.#blockMs, (blockIndex + 1) * this.#blockMs);
      this.#blocks.set(blockIndex, block);
    }
    return block;
  }
}

export function createFixedZone(name: string, offsetMs: number): Zone {
  return new Zone(name, 2 ** 50, () => ({ initialOffsetMs: offsetMs, transitions: [] }));
}

export const UTC = createFixedZone('UTC', 0);
