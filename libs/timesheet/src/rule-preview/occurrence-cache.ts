import type { OccurrenceReader, OccurrenceWindow, SourceOccurrence } from '../occurrence-reader.ts';

/** Reads each window once, so that a sync between two calculations does not appear as a difference. */
export class OccurrenceCache {
  readonly readOccurrences: OccurrenceReader = (window) => this.#readWindow(window);
  readonly #readSource: OccurrenceReader;
  readonly #occurrencesByWindow = new Map<string, SourceOccurrence[]>();

  constructor(readSource: OccurrenceReader) {
    this.#readSource = readSource;
  }

  /** An occurrence is listed once for each window that contains it. */
  listOccurrences(): SourceOccurrence[] {
    return [...this.#occurrencesByWindow.values()].flat();
  }

  /** Streams the first read, so that the caller's occurrence limit also bounds the cache. */
  async *#readWindow(window: OccurrenceWindow): AsyncGenerator<SourceOccurrence> {
    const key = `${window.from} ${window.to} ${window.tz}`;
    const cachedOccurrences = this.#occurrencesByWindow.get(key);
    if (cachedOccurrences) return yield* cachedOccurrences;
    const occurrences: SourceOccurrence[] = [];
    for await (const occurrence of await this.#readSource(window)) {
      occurrences.push(occurrence);
      yield occurrence;
    }
    this.#occurrencesByWindow.set(key, occurrences);
  }
}
