import { CalbusError } from '@calbus/client';
import type { Period, ReviewItem } from '@calbus/protocol';
import { formatPeriodOptions } from './periods.ts';
import { printDiagnostic } from './terminal.ts';

/** A review ID starts with its kind, so the suffix is the part that distinguishes it. */
export const toShortReviewId = (id: string): string => id.slice(-8);

function getStatusLabel({ decision, blocking }: ReviewItem): string {
  return decision ?? (blocking ? 'BLOCKING' : 'optional');
}

/** Returns a line per item. A table would truncate the messages. */
export function formatReviewLines(items: ReviewItem[], { includeIds }: { includeIds: boolean }): string[] {
  return items.map((item) => {
    const { id, code, client, message, counted, minutes } = item;
    const effect = minutes === null ? '' : ` (${counted ? 'counted' : 'not counted'})`;
    const clientPrefix = client && !message.startsWith(client) ? `${client}: ` : '';
    const description = `${code}${effect}: ${clientPrefix}${message}`;
    return [...(includeIds ? [toShortReviewId(id)] : []), getStatusLabel(item).padEnd(8), description].join(
      '  ',
    );
  });
}

/** Prints the blocking items of a `review_required` error, and throws one that names the options. */
export function rethrowWithReviewItems(error: unknown, period: Period): never {
  if (!(error instanceof CalbusError) || error.code !== 'review_required') throw error;
  const { review, reviewCount } = error.details as { review: ReviewItem[]; reviewCount: number };
  for (const line of formatReviewLines(review, { includeIds: true })) printDiagnostic(line);
  throw new Error(
    `Open blocking review items: ${reviewCount}. Settle them with \`calbus review count|skip ID ${formatPeriodOptions(period)}\`, or pass --acknowledge.`,
  );
}
