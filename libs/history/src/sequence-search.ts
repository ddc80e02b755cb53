import { FeedError } from '@calbus/ical';

/** Returns the first `limit` items. Expansion that throws a FeedError ends the list, so that it fails no sync. */
export function takeItems<Item>(items: IteratorObject<Item>, limit: number): Item[] {
  const takenItems: Item[] = [];
  try {
    for (const item of items.take(limit)) takenItems.push(item);
  } catch (error) {
    if (!(error instanceof FeedError)) throw error;
  }
  return takenItems;
}

const PROBE_SIZE = 16;

/**
 * Finds the last item of a sorted sequence by bisection, since a rule can have millions of instances.
 * `iterateFrom` yields the items at or after a time, and all times lie from `from` to `to` (exclusive).
 */
export function findLastItem<Item>(
  iterateFrom: (time: number) => IteratorObject<Item>,
  getTime: (item: Item) => number,
  [from, to]: [number, number],
): Item | undefined {
  let lastItem: Item | undefined;
  for (let probeTime = from; from < to; probeTime = Math.floor((from + to) / 2)) {
    const items = takeItems(iterateFrom(probeTime), PROBE_SIZE);
    if (items.length === 0) to = probeTime;
    else {
      lastItem = items.at(-1) as Item;
      if (items.length < PROBE_SIZE) break;
      from = getTime(lastItem) + 1;
    }
  }
  return lastItem;
}
