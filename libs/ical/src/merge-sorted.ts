interface HeapEntry<Item> {
  item: Item;
  /** `getKey(item)`. */
  key: number;
  iterator: Iterator<Item>;
}

type Comparator<Item> = (a: Item, b: Item) => number;

/** Lazily merges `sequences`, each sorted by `getKey` and then `compareTies`, with a binary min-heap of their next items. */
export function* mergeSorted<Item>(
  sequences: Iterable<Item>[],
  getKey: (item: Item) => number,
  compareTies: Comparator<Item> = () => 0,
): Generator<Item, void> {
  const heap: HeapEntry<Item>[] = [];
  for (const sequence of sequences) {
    const iterator = sequence[Symbol.iterator]();
    const { done, value } = iterator.next();
    if (!done) heap.push({ item: value, key: getKey(value), iterator });
  }
  heap.sort((a, b) => a.key - b.key || compareTies(a.item, b.item));

  while (heap.length) {
    let entry = heap[0] as HeapEntry<Item>;
    yield entry.item;
    const nextResult = entry.iterator.next();
    if (nextResult.done) entry = heap.pop() as HeapEntry<Item>;
    else {
      entry.item = nextResult.value;
      entry.key = getKey(nextResult.value);
    }
    if (heap.length) siftDown(heap, entry, compareTies);
  }
}

function isBefore<Item>(a: HeapEntry<Item>, b: HeapEntry<Item>, compareTies: Comparator<Item>): boolean {
  return a.key === b.key ? compareTies(a.item, b.item) < 0 : a.key < b.key;
}

/** Replaces the root of `heap` with `entry` and restores the heap order. */
function siftDown<Item>(
  heap: HeapEntry<Item>[],
  entry: HeapEntry<Item>,
  compareTies: Comparator<Item>,
): void {
  let index = 0;
  for (let childIndex = 1; childIndex < heap.length; childIndex = 2 * index + 1) {
    let smallestChild = heap[childIndex] as HeapEntry<Item>;
    if (
      childIndex + 1 < heap.length &&
      isBefore(heap[childIndex + 1] as HeapEntry<Item>, smallestChild, compareTies)
    )
      smallestChild = heap[++childIndex] as HeapEntry<Item>;
    if (!isBefore(smallestChild, entry, compareTies)) break;
    heap[index] = smallestChild;
    index = childIndex;
  }
  heap[index] = entry;
}
