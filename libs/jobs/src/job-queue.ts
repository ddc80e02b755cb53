import { setTimeout as sleep } from 'node:timers/promises';
import { type Bus, publishEvent, topics } from '@calbus/bus';
import { ApiError, type AttemptOutcomeReport, type HostPause } from '@calbus/protocol';
import { type BatchDelayGetter, createBatcher, isolateFailures } from '@calbus/runtime';
import type { Database } from '@calbus/store';
import { AdmissionWaitQueue } from './admission-wait-queue.ts';
import { type AdmissionResult, admitSyncRequests } from './admit-sync-requests.ts';
import { CommandPublisher } from './command-publisher.ts';
import { completeJobs } from './complete-jobs.ts';
import { runIndexScanTransaction } from './index-scan-transaction.ts';
import type { JobCompletion } from './job-completion.ts';
import { type ChangedJob, publishJobUpdate } from './publish-job-update.ts';
import type { QueueTransaction } from './queue-transaction.ts';
import { dispatchReadyJobs } from './ready-jobs.ts';
import { applyTransitions, resolveTransition, type Transition } from './record-outcomes.ts';
import type { SyncRequest } from './sync-request.ts';
import type { JobRow } from './tables.ts';
import { createTransactionPacer } from './transaction-pacer.ts';

const LOCK_RETRY_DELAY_MS = 10;

const DATABASE_ERROR = {
  code: 'worker_crashed',
  message: "The database rejected this job's data. The service's log has the cause.",
};

/** A service's handle on the queue. Concurrent calls are batched into one transaction. */
export class JobQueue {
  readonly #db: Database;
  readonly #bus: Bus;
  readonly #waitQueue: AdmissionWaitQueue;
  readonly #publisher: CommandPublisher;
  readonly #getBatchDelayMs: BatchDelayGetter;

  constructor(db: Database, bus: Bus) {
    this.#db = db;
    this.#bus = bus;
    this.#waitQueue = new AdmissionWaitQueue(db, bus.runtime.settings.CALBUS_QUEUE_CAPACITY);
    this.#publisher = new CommandPublisher(db, bus, (report) => this.recordOutcome(report));
    this.#getBatchDelayMs = createTransactionPacer(bus);
  }

  /** Resolves after the commit. The transaction's commands and events are then being published. */
  async runTransaction<Result>(
    callback: (transaction: QueueTransaction) => Promise<Result>,
  ): Promise<Result> {
    const { isConnected: canDispatch, runtime } = this.#bus;
    const effects: Pick<QueueTransaction, 'changedJobs' | 'abortedDispatches' | 'commandGetters'> = {
      changedJobs: [],
      abortedDispatches: [],
      commandGetters: [],
    };
    const result = await runIndexScanTransaction(this.#db, (trx) =>
      callback({ trx, settings: runtime.settings, canDispatch, ...effects }),
    );
    const commands = effects.commandGetters.flatMap((getCommands) => getCommands());
    for (const dispatch of effects.abortedDispatches) this.#publisher.abortDispatch(dispatch);
    for (const job of effects.changedJobs) this.publishChange(job);
    void this.#publisher.publishCommands(commands);
    return result;
  }

  /** Publishes a committed change of a job, and dispatches its successor if it has ended. */
  publishChange(job: ChangedJob, traceparent?: string): void {
    publishJobUpdate(this.#bus, job, traceparent);
    // If this fails, the scheduler dispatches the successor.
    if (job.successorId)
      this.dispatchJob(job.successorId).catch((error: unknown) =>
        this.#bus.runtime.logError('dispatch a successor', error),
      );
  }

  readonly #admitRequest = createBatcher<SyncRequest, AdmissionResult>(
    async (allRequests) => {
      const resultLists = await isolateFailures<SyncRequest, AdmissionResult[]>(
        allRequests,
        async (requests) =>
          (await this.runTransaction((transaction) => admitSyncRequests(transaction, requests)))(),
        (_request, error) => [error as Error],
      );
      return resultLists.flat();
    },
    (batch) => this.#getBatchDelayMs(batch),
  );

  /**
   * Resolves once the job is committed. If the lane is full, waits up to CALBUS_ENQUEUE_WAIT_MS for capacity.
   * The caller publishes the new job's first update.
   */
  async enqueueSync(request: SyncRequest): Promise<JobRow> {
    const deadline = Date.now() + this.#bus.runtime.settings.CALBUS_ENQUEUE_WAIT_MS;
    for (;;) {
      const result = await this.#admitRequest(request);
      if (result instanceof Error) throw result;
      if (typeof result !== 'string') return result;
      if (result === 'locked') await sleep(LOCK_RETRY_DELAY_MS);
      else if (!(await this.#waitQueue.waitForCapacity(request.userId, deadline, request.signal)))
        throw new ApiError(503, 'queue_full', 'The queue is full. Try again shortly.', { retryAfter: 5 });
    }
  }

  readonly recordOutcome = createBatcher<AttemptOutcomeReport, void>(
    (allReports) =>
      isolateFailures(
        allReports,
        (reports) => this.#recordOutcomes(reports),
        ({ job, epoch }, error) => this.#failRejectedJob({ jobId: job.id, epoch }, error),
      ),
    (batch) => this.#getBatchDelayMs(batch),
  );

  async #recordOutcomes(reports: AttemptOutcomeReport[]): Promise<void> {
    const publishPause = (pause: HostPause): void => publishEvent(this.#bus, topics.hostPaused, pause);
    const transitions: Transition[] = [];
    for (const report of reports) transitions.push(await resolveTransition(this.#db, report, publishPause));
    await this.runTransaction((transaction) => applyTransitions(transaction, transitions));
  }

  /** Dispatches a job that is waiting in Postgres, if it is ready. */
  readonly dispatchJob = createBatcher<string, void>((allJobIds) =>
    isolateFailures(
      allJobIds,
      (jobIds) => this.runTransaction((transaction) => dispatchReadyJobs(transaction, jobIds)),
      (jobId, error) => this.#failRejectedJob({ jobId }, error),
    ),
  );

  /** Returns the jobs that had not already ended. */
  cancelJobs(jobIds: string[]): Promise<JobRow[]> {
    return this.#endJobs(jobIds.map((jobId) => ({ jobId, state: 'cancelled' })));
  }

  async #failRejectedJob(job: Pick<JobCompletion, 'jobId' | 'epoch'>, error: unknown): Promise<void> {
    this.#bus.runtime.logError('update a job', error, job);
    await this.#endJobs([{ ...job, state: 'failed', error: DATABASE_ERROR }]).catch((endError: unknown) =>
      this.#bus.runtime.logError('fail a job', endError, job),
    );
  }

  #endJobs(completions: JobCompletion[]): Promise<JobRow[]> {
    return this.runTransaction(async ({ trx, changedJobs, abortedDispatches }) => {
      const endedJobs = await completeJobs(trx, completions);
      changedJobs.push(...endedJobs);
      abortedDispatches.push(...endedJobs.filter(({ queue }) => queue));
      return endedJobs;
    });
  }
}
