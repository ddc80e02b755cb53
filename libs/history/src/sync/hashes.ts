const UINT32_RANGE = 2 ** 32;
const HASH_RANGE = 2 ** 52;

function mixBits(word: number): number {
  const firstRound = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  const secondRound = Math.imul(firstRound ^ (firstRound >>> 15), 0x735a2d97);
  return secondRound ^ (secondRound >>> 15);
}

/** Combines `a` and `b` into a non-zero hash below 2^52. Hashing them as text would dominate the cost of a re-sync. */
export function combineHashes(a: number, b: number): number {
  const low = mixBits(mixBits(a >>> 0) + (b >>> 0));
  const high = mixBits(mixBits(((a / UINT32_RANGE) >>> 0) ^ low) + ((b / UINT32_RANGE) >>> 0));
  return (high >>> 12) * UINT32_RANGE + (mixBits(low ^ high ^ a) >>> 0) || 1;
}

/** Combines results of `combineHashes` commutatively. */
export function addHashes(a: number, b: number): number {
  return (a + b) % HASH_RANGE;
}

const END_OF_CHAIN = -1;

/** A chained hash table of item indexes. Uses 8 bytes per item, about a tenth of what a Map uses. */
export class HashIndex {
  readonly #getKey: (item: number) => number;
  readonly #bucketHeads: Int32Array;
  readonly #nextItems: Int32Array;

  /** Items whose key is 0 are not indexed. */
  constructor(itemCount: number, getKey: (item: number) => number) {
    this.#getKey = getKey;
    this.#bucketHeads = new Int32Array(itemCount + 1).fill(END_OF_CHAIN);
    this.#nextItems = new Int32Array(itemCount);
    for (let item = itemCount - 1; item >= 0; item--) {
      const key = getKey(item);
      if (key === 0) continue;
      this.#nextItems[item] = this.#bucketHeads[this.#getBucket(key)] as number;
      this.#bucketHeads[this.#getBucket(key)] = item;
    }
  }

  findFirst(key: number): number | undefined {
    return this.#findInChain(this.#bucketHeads[this.#getBucket(key)] as number, key);
  }

  findAll(key: number): number[] {
    const items: number[] = [];
    for (
      let item = this.findFirst(key);
      item !== undefined;
      item = this.#findInChain(this.#nextItems[item] as number, key)
    )
      items.push(item);
    return items;
  }

  /** Removes and returns the first item with `key`. */
  removeFirst(key: number): number | undefined {
    const item = this.findFirst(key);
    if (item === undefined) return undefined;
    let links = this.#bucketHeads;
    let linkIndex = this.#getBucket(key);
    while (links[linkIndex] !== item) [links, linkIndex] = [this.#nextItems, links[linkIndex] as number];
    links[linkIndex] = this.#nextItems[item] as number;
    return item;
  }

  #getBucket(key: number): number {
    return (key >>> 2) % this.#bucketHeads.length;
  }

  #findInChain(startItem: number, key: number): number | undefined {
    for (let item = startItem; item !== END_OF_CHAIN; item = this.#nextItems[item] as number)
      if (this.#getKey(item) === key) return item;
    return undefined;
  }
}
