import {
  type Bus,
  DeferralError,
  deleteCommand,
  isDynamicQueue,
  publishCommand,
  publishEvent,
  topics,
} from '@calbus/bus';
import type { AttemptOutcomeReport, Lane } from '@calbus/protocol';
import { createBatcher } from '@calbus/runtime';
import type { Database } from '@calbus/store';
import pLimit from 'p-limit';
import type { AbortedDispatch, DispatchedCommand } from './queue-transaction.ts';
import { saveStreamSeqs } from './save-stream-seqs.ts';

/** Most jobs of a lane end within its delay, and then their sequence number is never written. */
const SEQ_SAVE_DELAYS_MS: Record<Lane, number> = { manual: 200, scheduled: 10_000 };
const SEQ_BATCH_DELAY_MS = 200;
const MAX_CONCURRENT_DELETIONS = 4;

/** Publishes the commands of committed dispatches, and deletes those of aborted ones. */
export class CommandPublisher {
  readonly #db: Database;
  readonly #bus: Bus;
  readonly #recordOutcome: (report: AttemptOutcomeReport) => Promise<void>;
  readonly #limitDeletions = pLimit(MAX_CONCURRENT_DELETIONS);
  readonly #openBatchByLane = new Map<Lane, AbortedDispatch[]>();

  constructor(db: Database, bus: Bus, recordOutcome: (report: AttemptOutcomeReport) => Promise<void>) {
    this.#db = db;
    this.#bus = bus;
    this.#recordOutcome = recordOutcome;
  }

  /** Resolves when every command has its PubAck or its job is requeued. Never rejects. */
  async publishCommands(commands: DispatchedCommand[]): Promise<void> {
    await Promise.all(commands.map((command) => this.#publishCommand(command)));
    const subjects = new Set(commands.map(({ job }) => job.queue as string));
    const dynamicSubjects = [...subjects].filter(isDynamicQueue);
    if (dynamicSubjects.length > 0) publishEvent(this.#bus, topics.queuesNonEmpty, dynamicSubjects);
  }

  /** Stops the worker and deletes the waiting command. Postgres has fenced the dispatch, so a failure is harmless. */
  abortDispatch({ id: jobId, epoch, queue: subject, stream_seq: seq }: AbortedDispatch): void {
    publishEvent(this.#bus, topics.dispatchAborted, { jobId, epoch });
    if (subject && seq)
      this.#limitDeletions(deleteCommand, this.#bus, { subject, seq }, { jobId, epoch }).catch(
        (error: unknown) => this.#bus.runtime.logError('delete a command', error),
      );
  }

  async #publishCommand({ job, command }: DispatchedCommand): Promise<void> {
    const { id, epoch, queue, traceparent } = job;
    try {
      const { seq } = await publishCommand(this.#bus, queue as string, command, traceparent ?? undefined);
      this.#saveSeqLater({ id, epoch, queue, stream_seq: seq }, job.lane);
    } catch (error) {
      const reason = error instanceof DeferralError ? error.reason : 'unpublished';
      // If this fails too, the scheduler finds that the job has no message.
      await this.#recordOutcome({ ...command, outcome: { kind: 'deferred', reason } }).catch(() => {});
    }
  }

  #saveSeqLater(dispatch: AbortedDispatch, lane: Lane): void {
    const dispatches = this.#openBatchByLane.getOrInsert(lane, []);
    if (dispatches.push(dispatch) > 1) return;
    const { runtime } = this.#bus;
    setTimeout(() => this.#openBatchByLane.delete(lane), SEQ_BATCH_DELAY_MS).unref();
    setTimeout(() => {
      if (runtime.shutdownSignal.aborted) return;
      Promise.all(dispatches.map(this.#saveSeq)).catch((error: unknown) =>
        runtime.logError('save sequence numbers', error),
      );
    }, SEQ_SAVE_DELAYS_MS[lane]).unref();
  }

  readonly #saveSeq = createBatcher<AbortedDispatch, void>(async (dispatches) => {
    const { locked = [], aborted = [] } = await saveStreamSeqs(this.#db, dispatches);
    // A lock is brief, so the retry has the shorter delay.
    for (const dispatch of locked) this.#saveSeqLater(dispatch, 'manual');
    for (const dispatch of aborted) this.abortDispatch(dispatch);
    return [];
  });
}
