export function sumBy<Item>(items: Iterable<Item>, getValue: (item: Item) => number): number {
  let sum = 0;
  for (const item of items) sum += getValue(item);
  return sum;
}
