import { sumBy } from '@calbus/timesheet';

/** Returns the items by key. An item is listed once under each of its distinct keys. */
export function indexBy<Item, Key>(
  items: Iterable<Item>,
  getKeys: (item: Item) => Iterable<Key>,
): Map<Key, Item[]> {
  const itemsByKey = new Map<Key, Item[]>();
  for (const item of items)
    for (const key of getKeys(item)) {
      const keyItems = itemsByKey.getOrInsertComputed(key, () => []);
      if (keyItems.at(-1) !== item) keyItems.push(item);
    }
  return itemsByKey;
}

export const getDistinct = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];

export const countWhere = <Item>(items: Iterable<Item>, isCounted: (item: Item) => boolean): number =>
  sumBy(items, (item) => Number(isCounted(item)));

/** Returns the fraction of `items` that meet `isCounted`, or 0 if there are none. */
export const getShare = <Item>(items: Item[], isCounted: (item: Item) => boolean): number =>
  countWhere(items, isCounted) / Math.max(1, items.length);

/** Returns the distinct values and their counts, most frequent first, and on a tie in order of appearance. */
export function rankByFrequency<Value>(values: Iterable<Value>): [value: Value, count: number][] {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a);
}
