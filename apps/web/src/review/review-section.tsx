import type { ReviewItem, Timesheet } from '@calbus/protocol';
import { Box, Button } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { useRef, useState } from 'react';
import { formatCount, formatPlural } from '../format/numbers.ts';
import { Section } from '../ui/section.tsx';
import type { DecisionHandler } from './decision-buttons.tsx';
import { ReviewGroup } from './review-group.tsx';
import { useFocusRecovery } from './use-focus-recovery.ts';
import { useReviewDecision } from './use-review-decision.ts';

const SHOW_REVIEW_EVENT = 'calbus-show-review';

/** Scrolls to the section, and shows its open items. */
export const focusReviewSection = () => dispatchEvent(new Event(SHOW_REVIEW_EVENT));

function formatReviewSummary({ review, settledReview }: Timesheet, isSettledSelected: boolean): string {
  const blockingCount = review.filter(({ blocking }) => blocking).length;
  const optionalCount = review.length - blockingCount;
  if (isSettledSelected || review.length === 0)
    return `You have settled ${formatPlural(settledReview.length, 'item')}, with ${formatCount(review.length)} still open.`;
  if (blockingCount === 0) return `${formatPlural(optionalCount, 'optional item')} to check.`;
  const optionalText = optionalCount > 0 ? `, and ${formatCount(optionalCount)} optional` : '';
  return `${formatPlural(blockingCount, 'item')} to settle before you invoice${optionalText}.`;
}

export function ReviewSection({ timesheet }: { timesheet: Timesheet }) {
  const { review, settledReview } = timesheet;
  const [isSettledSelected, setIsSettledSelected] = useState(false);
  if (isSettledSelected && settledReview.length === 0) setIsSettledSelected(false);
  const containerRef = useRef<HTMLDivElement>(null);
  const recordFocusPosition = useFocusRecovery(containerRef);
  const decisionMutation = useReviewDecision();
  useWindowEvent(SHOW_REVIEW_EVENT, () => {
    setIsSettledSelected(false);
    containerRef.current?.focus({ preventScroll: true });
    containerRef.current?.scrollIntoView();
  });
  if (review.length + settledReview.length === 0) return null;

  const handleDecision: DecisionHandler = (request, button) => {
    recordFocusPosition(button);
    decisionMutation.mutate(request);
  };
  const pendingIds = new Set(decisionMutation.isPending ? decisionMutation.variables.ids : []);
  const visibleItems = isSettledSelected ? settledReview : review;
  // The API lists blocking items first, and the set preserves that order.
  const codes = [...new Set(visibleItems.map(({ code }) => code))];
  const closeSettledLabel = review.length > 0 ? 'Back to open items' : 'Hide settled';
  return (
    <Box ref={containerRef} className="review-section" role="region" aria-label="Review" tabIndex={-1}>
      <Section
        title={isSettledSelected ? 'Review: settled' : 'Review'}
        description={<span role="status">{formatReviewSummary(timesheet, isSettledSelected)}</span>}
        actions={
          settledReview.length > 0 && (
            <Button size="xs" variant="default" onClick={() => setIsSettledSelected(!isSettledSelected)}>
              {isSettledSelected ? closeSettledLabel : `Show settled (${formatCount(settledReview.length)})`}
            </Button>
          )
        }
      >
        {codes.length > 0 &&
          codes.map((code) => (
            <ReviewGroup
              key={`${code} ${isSettledSelected}`}
              timesheet={timesheet}
              items={visibleItems.filter((item) => item.code === code) as [ReviewItem, ...ReviewItem[]]}
              pendingIds={pendingIds}
              onDecide={handleDecision}
            />
          ))}
      </Section>
    </Box>
  );
}
