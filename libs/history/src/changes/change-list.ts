/** The indexes are stored. `discarded` is reported as `removed`, but its `before` state is read from archived rows. */
const CHANGE_KINDS = ['added', 'updated', 'removed', 'archived', 'discarded'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

export interface SeriesChange {
  series: number;
  kind: ChangeKind;
}

export const CHANGE_BYTES = 5;

/** A version's changes, packed into one value so that a first sync does not write a second row per series. */
export class ChangeList {
  #bytes = Buffer.alloc(64 * CHANGE_BYTES);
  #size = 0;
  readonly counts: Record<ChangeKind, number> = {
    added: 0,
    updated: 0,
    removed: 0,
    archived: 0,
    discarded: 0,
  };

  get size(): number {
    return this.#size;
  }

  get bytes(): Buffer {
    return this.#bytes.subarray(0, this.#size * CHANGE_BYTES);
  }

  add(series: number, kind: ChangeKind): void {
    const offset = this.#size++ * CHANGE_BYTES;
    if (offset === this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * offset);
    this.#bytes.writeInt32LE(series, offset);
    this.#bytes[offset + 4] = CHANGE_KINDS.indexOf(kind);
    this.counts[kind]++;
  }
}

export function* unpackChanges(bytes: Buffer): Generator<SeriesChange> {
  for (let offset = 0; offset < bytes.length; offset += CHANGE_BYTES)
    yield {
      series: bytes.readInt32LE(offset),
      kind: CHANGE_KINDS[bytes[offset + 4] as number] as ChangeKind,
    };
}
