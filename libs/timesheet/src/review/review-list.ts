import { type OccurrenceRef, ReviewCode, type ReviewDecision, type ReviewItem } from '@calbus/protocol';
import { compareText } from '../work-item.ts';
import { createReviewId } from './review-id.ts';
import { REVIEW_RULES } from './review-rules.ts';

export interface ReviewQuestion {
  id: string;
  code: ReviewCode;
  client: string | null;
  /** Whether the totals include the time, given the current decision. */
  isCounted: boolean;
  /** The dates concerned. A question with an empty list is outside the period, and is not listed. */
  dates?: string[];
  seconds?: number;
  title?: string;
  detail?: string;
  occurrence?: OccurrenceRef | null;
  manualEntryId?: string | null;
  calendarId?: string;
  lockId?: string;
}

function toReviewItem(
  question: ReviewQuestion,
  decision: ReviewDecision | undefined,
  isRedacted: boolean,
): ReviewItem {
  const { id, code, client, isCounted, seconds, detail = '', calendarId, lockId = null } = question;
  const { title = null, occurrence = null } = isRedacted ? {} : question;
  const date = question.dates?.[0] ?? null;
  const { isBlocking, formatMessage } = REVIEW_RULES[code];
  return {
    id,
    code,
    message: formatMessage(`${title ? `"${title}"` : 'An event'} on ${date}`, detail),
    client,
    blocking: isBlocking,
    decision: decision ?? null,
    counted: isCounted,
    minutes: seconds === undefined ? null : seconds / 60,
    date,
    title,
    occurrence,
    ...(question.manualEntryId && { manualEntryId: question.manualEntryId }),
    calendarId: calendarId ?? occurrence?.calendarId ?? null,
    lockId,
  };
}

const compareItems = (a: ReviewItem, b: ReviewItem): number =>
  ReviewCode.options.indexOf(a.code) - ReviewCode.options.indexOf(b.code) ||
  compareText(a.date ?? '', b.date ?? '');

/** Holds the user's decisions, and collects the questions that a calculation raises. */
export class ReviewList {
  readonly decisions: ReadonlyMap<string, ReviewDecision>;
  readonly #userId: string;
  readonly #questionsById = new Map<string, ReviewQuestion>();

  constructor(userId: string, decisions: ReadonlyMap<string, ReviewDecision>) {
    this.#userId = userId;
    this.decisions = decisions;
  }

  createId(prefix: string, facts: unknown[]): string {
    return createReviewId(this.#userId, prefix, facts);
  }

  /** Returns whether the time counts: by the decision for `id`, or else by `defaultValue`. */
  isCounted(id: string, defaultValue: boolean): boolean {
    const decision = this.decisions.get(id);
    return decision ? decision === 'count' : defaultValue;
  }

  /** Questions with the same ID become one item. */
  addQuestion(question: ReviewQuestion): void {
    if (question.dates?.length === 0) return;
    const existing = this.#questionsById.getOrInsert(question.id, question);
    if (existing === question) return;
    existing.seconds = (existing.seconds ?? 0) + (question.seconds ?? 0);
    if (existing.client !== question.client) existing.client = null;
    for (const date of question.dates ?? []) existing.dates?.push(date);
  }

  /** With `clientFilter`, an item that may concern another client has no title. */
  toItems(
    clientFilter: string | null,
    isRelevant: (question: ReviewQuestion) => boolean,
  ): { review: ReviewItem[]; settledReview: ReviewItem[] } {
    const items = [...this.#questionsById.values()]
      .filter(({ client }) => clientFilter === null || client === null || client === clientFilter)
      .filter(isRelevant)
      .map((question) =>
        toReviewItem(
          question,
          this.decisions.get(question.id),
          clientFilter !== null && question.client === null,
        ),
      )
      .sort(compareItems);
    return {
      review: items.filter(({ decision }) => decision === null),
      settledReview: items.filter(({ decision }) => decision !== null),
    };
  }
}
