import { foldCase, type ReviewCode } from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import type { AttendanceDoubt } from '../meetings/participation.ts';
import { isBillable, type WorkItem } from '../work-item.ts';
import type { ReviewQuestion } from './review-list.ts';

const MAX_PLAUSIBLE_SECONDS = 24 * 3600;

interface Doubts {
  attendanceDoubt?: AttendanceDoubt;
  overriddenTag?: string;
  otherClientHosts?: string[];
}

/** Returns the fields of a question that describe the part of `workItem` within the period. */
export function describeWorkItem(workItem: WorkItem, { days, period }: CalculationContext) {
  const { start, end, secondsPerDay, client, title, occurrence } = workItem;
  const dates = days.getDatesInPeriod(start, end, period);
  const seconds = secondsPerDay === null ? end - start : secondsPerDay * dates.length;
  return { client, title, occurrence, dates, seconds } satisfies Partial<ReviewQuestion>;
}

/** Adds the questions about a billable work item, and returns false if the user has skipped any of them. */
export function reviewWorkItem(
  workItem: WorkItem,
  { attendanceDoubt, overriddenTag, otherClientHosts }: Doubts,
  context: CalculationContext,
): boolean {
  if (!isBillable(workItem)) return true;
  const { identity, start, end, secondsPerDay, adjustment } = workItem;
  const factsByCode: [ReviewCode, unknown[]][] = [];
  if (secondsPerDay === null && end - start > MAX_PLAUSIBLE_SECONDS)
    factsByCode.push(['long_event', [identity, end - start]]);
  if (end > context.nowSeconds) factsByCode.push(['future_time', [identity]]);
  // Either adjustment states that the user attended.
  if (attendanceDoubt && adjustment?.excluded === undefined && adjustment?.minutes === undefined)
    factsByCode.push([attendanceDoubt, [identity]]);
  if (overriddenTag && adjustment?.client === undefined)
    factsByCode.push([
      'unlisted_tag',
      [foldCase(overriddenTag), context.nameNormalizer.getClientKey(workItem.client)],
    ]);
  if (otherClientHosts?.length && adjustment?.client === undefined)
    factsByCode.push([
      'ambiguous_client',
      [identity, context.nameNormalizer.getClientKey(workItem.client), otherClientHosts],
    ]);
  if (factsByCode.length === 0) return true;

  const { reviewList } = context;
  const questions = factsByCode.map(([code, facts]) => ({
    code,
    id: reviewList.createId(code, facts),
  }));
  const skippedQuestions = questions.filter(({ id }) => !reviewList.isCounted(id, true));
  const isCounted = skippedQuestions.length === 0;
  for (const question of isCounted ? questions : skippedQuestions)
    reviewList.addQuestion({ ...question, isCounted, ...describeWorkItem(workItem, context) });
  return isCounted;
}
