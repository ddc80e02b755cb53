import type { ReviewDecision, ReviewItem } from '@calbus/protocol';
import { Button } from '@mantine/core';
import { useCanWrite } from '../sign-in/session.ts';
import { REVIEW_TEXTS } from './review-texts.ts';
import type { DecisionRequest } from './use-review-decision.ts';

export type DecisionHandler = (request: DecisionRequest, button: HTMLElement) => void;

const UNDO_LABELS = { item: 'Undo', bulk: 'Undo all' };

interface Props {
  /** All have the same `code`, and are either all open or all settled. */
  items: [ReviewItem, ...ReviewItem[]];
  scope: 'item' | 'bulk';
  /** Appended to each button's accessible name. */
  subject: string;
  onDecide: DecisionHandler;
}

export function DecisionButtons({ items, scope, subject, onDecide }: Props) {
  if (!useCanWrite()) return null;
  const [{ code, decision: currentDecision }] = items;
  const options = currentDecision
    ? [[null, UNDO_LABELS] as const]
    : (Object.entries(REVIEW_TEXTS[code].decisions) as [ReviewDecision, typeof UNDO_LABELS][]);
  return options.map(([decision, labels]) => (
    <Button
      key={decision}
      size="xs"
      variant={scope === 'bulk' ? 'light' : 'default'}
      aria-label={`${labels[scope]}: ${subject}`}
      data-action={`${code}-${scope}-${decision}`}
      onClick={({ currentTarget, detail: clickCount }) => {
        // The second click of a double click may land on the next item, once this one is removed.
        if (clickCount < 2) onDecide({ ids: items.map(({ id }) => id), decision }, currentTarget);
      }}
    >
      {labels[scope]}
    </Button>
  ));
}
