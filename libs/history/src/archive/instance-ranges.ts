/** Instance times from `from` (inclusive) to `to` (exclusive). */
export type InstanceRange = [from: number, to: number];

export const toPointRange = (time: number): InstanceRange => [time, time + 1];

/** Returns the union of `ranges` as sorted, disjoint and non-empty ranges. */
export function mergeRanges(ranges: InstanceRange[]): InstanceRange[] {
  const mergedRanges: InstanceRange[] = [];
  for (const [from, to] of ranges.filter(([from, to]) => from < to).sort((a, b) => a[0] - b[0])) {
    const lastRange = mergedRanges.at(-1);
    if (lastRange && from <= lastRange[1]) lastRange[1] = Math.max(lastRange[1], to);
    else mergedRanges.push([from, to]);
  }
  return mergedRanges;
}

/** `ranges` must be sorted and disjoint. */
export function subtractRanges(ranges: InstanceRange[], removedRanges: InstanceRange[]): InstanceRange[] {
  const gaps = mergeRanges(removedRanges);
  const remainingRanges: InstanceRange[] = [];
  let gapIndex = 0;
  for (let [from, to] of ranges) {
    for (let gap = gaps[gapIndex]; gap && gap[0] < to; gap = gaps[++gapIndex]) {
      if (gap[0] > from) remainingRanges.push([from, gap[0]]);
      from = Math.max(from, gap[1]);
      if (from > to) break;
    }
    if (from < to) remainingRanges.push([from, to]);
  }
  return remainingRanges;
}

/** `ranges` must be sorted and disjoint. */
export function isInRanges(ranges: InstanceRange[], time: number): boolean {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const [from, to] = ranges[middle] as InstanceRange;
    if (time < from) high = middle;
    else if (time >= to) low = middle + 1;
    else return true;
  }
  return false;
}
