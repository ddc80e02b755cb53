/// <reference lib="es2024.string" />

export type FeedErrorCode =
  'not_a_calendar' | 'truncated' | 'too_large' | 'too_many_occurrences' | 'suddenly_empty';

/** Rejects a whole feed or query. Its message contains no event text other than a UID. */
export class FeedError extends Error {
  override readonly name = 'FeedError';
  readonly code: FeedErrorCode;

  constructor(code: FeedErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** The maximum number of occurrences that one query may return, or skip while searching for the next one. */
export const MAX_OCCURRENCES = 1_000_000;

const describeSeries = (uid: string | null) =>
  uid === null ? 'a series without a UID' : `the series "${uid.slice(0, 200).toWellFormed()}"`;

export function createTooManyOccurrencesError(uid: string | null): FeedError {
  return new FeedError(
    'too_many_occurrences',
    `The query exceeds the limit of 1,000,000 occurrences, most of them from ${describeSeries(uid)}. Request a shorter window.`,
  );
}

export function createRuleTooComplexError(uid: string | null): FeedError {
  return new FeedError(
    'too_many_occurrences',
    `The rule of ${describeSeries(uid)} has too many candidate times to expand up to this window. Request an earlier window.`,
  );
}
