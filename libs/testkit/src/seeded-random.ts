export interface Random {
  /** Returns an integer in [0, `limit`). */
  nextInt(limit: number): number;
  nextBoolean(probability: number): boolean;
  pickElement<T>(elements: readonly T[]): T;
}

/** Returns a pseudorandom generator whose sequence depends only on `seeds`. */
export function createSeededRandom(...seeds: number[]): Random {
  let state = seeds.reduce((hash, seed) => mixBits(hash + seed), 1);
  const nextFloat = (): number => {
    state = (state + 0x9e3779b9) | 0;
    return mixBits(state) / 2 ** 32;
  };
  const nextInt = (limit: number): number => Math.floor(nextFloat() * limit);
  return {
    nextInt,
    nextBoolean: (probability) => nextFloat() < probability,
    pickElement: <T>(elements: readonly T[]) => elements[nextInt(elements.length)] as T,
  };
}

/** The 32-bit finalizer of MurmurHash3. */
function mixBits(value: number): number {
  const firstRound = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const secondRound = Math.imul(firstRound ^ (firstRound >>> 13), 0xc2b2ae35);
  return (secondRound ^ (secondRound >>> 16)) >>> 0;
}
