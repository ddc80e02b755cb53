import {
  type Attempt,
  AttemptError,
  type Bus,
  DeferralError,
  discardBody,
  publishEvent,
  topics,
  type WorkMessage,
} from '@calbus/bus';
import type { JobQueue } from '@calbus/jobs';
import { Lane } from '@calbus/protocol';
import { ThreadPool } from '@calbus/runtime';
import { SpanKind } from '@opentelemetry/api';
import type { CommittedSync, ParseProgress, ParseResult, ParseTask } from './parse-task.ts';
import { createTaskRunner, getMaxBatchSize } from './task-batches.ts';

function publishCommittedSync(
  bus: Bus,
  { span }: Attempt,
  { job, newVersion, commitTimes }: CommittedSync,
): void {
  const attributes = { 'db.system.name': 'postgresql', 'db.operation.name': 'COMMIT' };
  bus.runtime.tracing
    .startSpan('commit sync', span.traceparent, {
      kind: SpanKind.CLIENT,
      attributes,
      startTime: commitTimes.start,
    })
    .end(undefined, commitTimes.end);
  span.setAttributes({ 'calbus.feed.events': job.events });
  bus.runtime.metrics.feedEvents.add(job.events);
  if (newVersion !== undefined) {
    publishEvent(bus, topics.calendarChanged, {
      userId: job.user_id,
      calendarId: job.calendar_id,
      version: newVersion,
    });
  }
}

/** Parses feeds in threads, so that a hang or crash fails no other job. */
export function createParseHandler(
  bus: Bus,
  queue: JobQueue,
): (attempt: Attempt, message: WorkMessage<'parse'>) => Promise<undefined> {
  const { runtime } = bus;
  const threadPool = new ThreadPool<ParseTask[], ParseResult[]>(
    'parse',
    Lane.options.length * runtime.budget.parseSlots,
    runtime,
  );
  runtime.addShutdownHook(() => threadPool.stop());
  const runTask = createTaskRunner(runtime, threadPool);
  const attemptByKey = new Map<string, Attempt>();
  threadPool.onMessage<ParseProgress>(({ key, eventCount }) =>
    attemptByKey.get(key)?.updateProgress({ events: eventCount }),
  );

  return async (attempt, { command, body }) => {
    attempt.updateProgress({ message: 'Reading events', parseStartedAt: new Date().toISOString() });
    attempt.publishProgress();
    // A small feed takes longer than the progress interval only because of its batch, so its state is not saved.
    if (getMaxBatchSize({ command, body }) > 1) attempt.cancelPendingProgress();
    attemptByKey.set(attempt.dispatchKey, attempt);
    // Copied, because structured cloning of a view clones its whole buffer.
    const task = {
      key: attempt.dispatchKey,
      command: { ...command, ...attempt.dispatch },
      inlineBody: new Uint8Array(body),
    };
    const result = await runTask(task, attempt.signal).finally(() => {
      attemptByKey.delete(attempt.dispatchKey);
      if (command.body.in === 'chunks') discardBody(bus, attempt.dispatchKey);
    });
    if (result === 'lost') throw new DeferralError('lost');
    if (result === 'fenced') return;
    if ('rejection' in result) throw new AttemptError(result.rejection, false);
    if ('crash' in result) throw result.crash;
    publishCommittedSync(bus, attempt, result);
    queue.publishChange(result.job, attempt.span.traceparent);
  };
}
