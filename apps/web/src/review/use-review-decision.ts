import type { ReviewDecision } from '@calbus/protocol';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';

/** The limit of `decideReviewItems`. */
const MAX_IDS_PER_REQUEST = 5000;

export interface DecisionRequest {
  ids: string[];
  /** Null reopens the items. */
  decision: ReviewDecision | null;
}

async function saveDecision({ ids, decision }: DecisionRequest): Promise<void> {
  for (let index = 0; index < ids.length; index += MAX_IDS_PER_REQUEST)
    await api.decideReviewItems({ ids: ids.slice(index, index + MAX_IDS_PER_REQUEST), decision });
}

export const useReviewDecision = () => useAction(saveDecision, { invalidatedTopics: ['timesheet'] });
