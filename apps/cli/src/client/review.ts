import type { Client } from '@calbus/client';
import type { ReviewDecision } from '@calbus/protocol';
import { type CommonOptions, createCliClient } from './gateway-client.ts';
import { type PeriodOptions, resolvePeriod } from './periods.ts';
import { formatReviewLines, toShortReviewId } from './review-lines.ts';
import { printDiagnostic, printJson, printLine } from './terminal.ts';

interface ReviewOptions extends CommonOptions, PeriodOptions {
  client?: string;
  code?: string;
  settled?: boolean;
}

const MAX_IDS_PER_REQUEST = 5000;

async function loadReviewItems(client: Client, options: ReviewOptions) {
  const { review, settledReview } = await client.getTimesheet({
    ...resolvePeriod(options),
    client: options.client,
  });
  return [...review, ...settledReview].filter(({ code }) => !options.code || code === options.code);
}

export async function listReviewItems(options: ReviewOptions): Promise<void> {
  const { settled = false, json } = options;
  const allItems = await loadReviewItems(createCliClient(options), options);
  const items = allItems.filter(({ decision }) => (decision !== null) === settled);
  if (json) return printJson(items);
  if (items.length === 0)
    printDiagnostic(`There are no ${settled ? 'settled' : 'open'} review items in this period.`);
  for (const line of formatReviewLines(items, { includeIds: true })) await printLine(line);
}

/** Returns the full IDs that `ids` or `options.code` select. Only a short ID or a code requires the period. */
async function resolveReviewIds(
  client: Client,
  ids: string[],
  options: ReviewOptions,
  isUndo: boolean,
): Promise<string[]> {
  if (ids.length > 0 === Boolean(options.code)) throw new Error('Pass either IDs or --code.');
  const isShortId = (id: string): boolean => id === toShortReviewId(id);
  const items = options.code || ids.some(isShortId) ? await loadReviewItems(client, options) : [];
  if (options.code) return items.filter(({ decision }) => (decision !== null) === isUndo).map(({ id }) => id);
  return ids.map((id) => {
    if (!isShortId(id)) return id;
    const [match, ...otherMatches] = items.filter((item) => toShortReviewId(item.id) === id);
    if (match && otherMatches.length === 0) return match.id;
    throw new Error(
      `"${id}" does not identify a review item in this period. Pass the --month that listed it.`,
    );
  });
}

function createDecisionAction(decision: ReviewDecision | null, resultLabel: string) {
  return async (requestedIds: string[], options: ReviewOptions): Promise<void> => {
    const client = createCliClient(options);
    const ids = [...new Set(await resolveReviewIds(client, requestedIds, options, decision === null))];
    for (let offset = 0; offset < ids.length; offset += MAX_IDS_PER_REQUEST)
      await client.decideReviewItems({ ids: ids.slice(offset, offset + MAX_IDS_PER_REQUEST), decision });
    if (options.json) return printJson(ids.map((id) => ({ id, decision })));
    await printLine(`${resultLabel} ${ids.length} review ${ids.length === 1 ? 'item' : 'items'}.`);
  };
}

export const countReviewItems = createDecisionAction('count', 'Counted');
export const skipReviewItems = createDecisionAction('skip', 'Skipped');
export const reopenReviewItems = createDecisionAction(null, 'Reopened');
