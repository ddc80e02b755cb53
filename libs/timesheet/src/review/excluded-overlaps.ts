import type { CalculationContext } from '../calculation-context.ts';
import { isBillable, OverlapTier, type Span, type WorkItem } from '../work-item.ts';

const isTimed = ({ secondsPerDay, start, end }: WorkItem): boolean => secondsPerDay === null && end > start;

/**
 * Adds a question for each excluded or non-billable event that overlaps billable time. If the user deducts the
 * overlap, a non-billable item moves to the deduction tier, and an excluded item's span is returned.
 */
export function reviewExcludedOverlaps(
  workItems: WorkItem[],
  excludedItems: WorkItem[],
  { reviewList, days, period }: CalculationContext,
): Span[] {
  const nonBillableItems = workItems.filter(({ tier }) => tier === OverlapTier.nonBillable);
  const unbilledItems = [...excludedItems, ...nonBillableItems].filter(isTimed).sort((a, b) => a.end - b.end);
  if (unbilledItems.length === 0) return [];
  const billableItems = workItems
    .filter((item) => isBillable(item) && isTimed(item))
    .sort((a, b) => a.start - b.start);
  const excludedItemSet = new Set(excludedItems);

  const deductedSpans: Span[] = [];
  let nextIndex = 0;
  /** Among the billable items that start before the current unbilled item ends, the one that ends last. */
  let billedItem: WorkItem | undefined;
  for (const unbilledItem of unbilledItems) {
    for (
      let item = billableItems[nextIndex];
      item && item.start < unbilledItem.end;
      item = billableItems[++nextIndex]
    )
      if (!billedItem || item.end > billedItem.end) billedItem = item;
    if (!billedItem || billedItem.end <= unbilledItem.start) continue;
    const id = reviewList.createId('overlap', [unbilledItem.identity]);
    const isCounted = reviewList.isCounted(id, true);
    if (!isCounted && excludedItemSet.has(unbilledItem))
      deductedSpans.push([unbilledItem.start, unbilledItem.end]);
    else if (!isCounted) unbilledItem.tier = OverlapTier.deduction;
    const [start, end] = [
      Math.max(billedItem.start, unbilledItem.start),
      Math.min(billedItem.end, unbilledItem.end),
    ];
    // The question describes the billed item, because the other may belong to another client.
    const { client, title, occurrence } = billedItem;
    const dates = days.getDatesInPeriod(start, end, period);
    reviewList.addQuestion({
      id,
      code: 'excluded_overlap',
      isCounted,
      client,
      title,
      occurrence,
      dates,
      seconds: end - start,
    });
  }
  return deductedSpans;
}
