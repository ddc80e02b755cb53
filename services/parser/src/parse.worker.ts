import { DeferralError } from '@calbus/bus';
import { FeedError } from '@calbus/ical';
import { ApiError } from '@calbus/protocol';
import {
  CONNECTIONS_PER_THREAD,
  createThreadHandler,
  getRequiredSetting,
  getThreadSettings,
  isolateFailures,
} from '@calbus/runtime';
import { openDatabase } from '@calbus/store';
import { commitFeeds } from './commit-feeds.ts';
import type { ParseResult, ParseTask } from './parse-task.ts';

const db = openDatabase(getRequiredSetting(getThreadSettings(), 'DATABASE_URL'), {
  maxConnections: CONNECTIONS_PER_THREAD.parse,
  queryTimeoutMs: 60_000,
});

async function toFailureResult({ command }: ParseTask, error: unknown): Promise<ParseResult> {
  if (error instanceof DeferralError) return 'lost';
  if (error instanceof FeedError || error instanceof ApiError)
    return { rejection: { code: error.code, message: error.message } };
  // Any step can fail if the calendar's rows are deleted or replaced meanwhile, and then the job is fenced too.
  const job = await db
    .selectFrom('jobs')
    .select(['epoch', 'ended_at'])
    .where('id', '=', command.job.id)
    .executeTakeFirst();
  return job?.epoch === command.epoch && !job.ended_at ? { crash: error } : 'fenced';
}

export default createThreadHandler(async (allTasks: ParseTask[]) => {
  const resultLists = await isolateFailures<ParseTask, ParseResult[]>(
    allTasks,
    (tasks) => commitFeeds(db, tasks),
    async (task, error) => [await toFailureResult(task, error)],
  );
  return resultLists.flat();
});
