import { subscribeToTopic, topics } from '@calbus/bus';
import { saveJobProgress } from '@calbus/jobs';
import type { Job } from '@calbus/protocol';
import type { Context } from '../context.ts';

const SAVE_INTERVAL_MS = 50;

/** Saves workers' progress events, because fetchers have no database access. Gateways share them in a queue group. */
export function startProgressRecorder({ bus, db, runtime }: Context): void {
  const unsavedJobs = new Map<string, Job>();
  let isSaving = false;

  async function saveUnsavedJobs(): Promise<void> {
    isSaving = true;
    while (unsavedJobs.size > 0 && !runtime.shutdownSignal.aborted) {
      const jobs = [...unsavedJobs.values()];
      unsavedJobs.clear();
      await saveJobProgress(db, jobs).catch((error) => runtime.logError('record progress', error));
      await runtime.sleepUnlessStopped(SAVE_INTERVAL_MS);
    }
    isSaving = false;
  }

  subscribeToTopic(bus, topics.longRunningJobProgress, { queueGroup: 'gateway' }, (job) => {
    if (job.seq > (unsavedJobs.get(job.id)?.seq ?? 0)) unsavedJobs.set(job.id, job);
    if (!isSaving) void saveUnsavedJobs();
  });
}
