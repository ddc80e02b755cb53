import { toJob } from '@calbus/jobs';
import type { Job } from '@calbus/protocol';
import { getOwnedRow } from '@calbus/store';
import type { Call, Command } from '../commands/command.ts';
import type { Context } from '../context.ts';

/** Resolves to the job's latest state when it ends, `timeoutSeconds` pass, or the call or the gateway is aborted. */
function waitForJobEnd(
  { jobEvents, runtime }: Context,
  call: Call,
  initialJob: Job,
  timeoutSeconds: number,
): Promise<Job> {
  const signals = [call.signal, runtime.shutdownSignal];
  if (signals.some(({ aborted }) => aborted)) return Promise.resolve(initialJob);
  const { promise, resolve } = Promise.withResolvers<Job>();
  let job = initialJob;
  const timer = setTimeout(stopWaiting, timeoutSeconds * 1000);
  const unwatch = jobEvents.watchJob(call.userId, job, (latestJob) => {
    job = latestJob;
    if (!job.running) stopWaiting();
  });
  for (const signal of signals) signal.addEventListener('abort', stopWaiting);

  function stopWaiting(): void {
    clearTimeout(timer);
    unwatch();
    for (const signal of signals) signal.removeEventListener('abort', stopWaiting);
    resolve(job);
  }

  return promise;
}

export const getJob: Command<'getJob'> = async (context, call, { jobId, wait: waitSeconds }) => {
  const { db, jobEvents } = context;
  const { userId } = call;
  jobEvents.ensureSubscription(userId);
  const cachedJob = waitSeconds > 0 ? jobEvents.getCachedJob(userId, jobId) : undefined;
  const job =
    cachedJob ?? jobEvents.getLatestJob(userId, toJob(await getOwnedRow(db, 'jobs', 'job', userId, jobId)));
  return { job: job.running && waitSeconds > 0 ? await waitForJobEnd(context, call, job, waitSeconds) : job };
};
