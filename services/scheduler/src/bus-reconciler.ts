import {
  type Bus,
  getParserQueueSubject,
  getQueueHead,
  getStreamInfo,
  PARSE_STREAM,
  parseQueueSubject,
} from '@calbus/bus';
import { type JobQueue, listOldestDispatches, type OldestDispatch, requeueLostJobs } from '@calbus/jobs';
import type { Database } from '@calbus/store';

/** A command is published after its commit, so a queue is in dispatch order only up to this delay. */
const MAX_PUBLISH_DELAY_MS = 5000;
const QUEUES_PER_RUN = 10;
/** One lost job suggests that the bus has lost many. */
const QUEUES_PER_RUN_AFTER_LOSS = 2000;
/** A fetch may be followed by a parse, and that by an outcome. */
const LATER_STEP_COUNT = 2;

/** The jobs of a queue whose commands are gone, although they may have messages of a later step. */
interface SuspectedLoss {
  cutoff: Date;
  /** Their messages have at most this sequence number in the parse stream that was created at `streamCreationTime`. */
  lastSeq: number;
  streamCreationTime: string;
  passedStepCount: number;
}

/**
 * Requeues the jobs that the bus has lost, at a cost that is independent of the number of jobs. A queue is FIFO, so a
 * job that was dispatched before the queue's oldest command has none. A worker publishes its next message before it
 * acknowledges the last, so the job is lost if it is still unfinished when parsers have passed those messages.
 */
export class BusReconciler {
  readonly #db: Database;
  readonly #bus: Bus;
  readonly #jobQueue: JobQueue;
  readonly #lossesBySubject = new Map<string, SuspectedLoss>();
  #lastSubject = '';
  #queuesPerRun = QUEUES_PER_RUN;

  constructor(db: Database, bus: Bus, jobQueue: JobQueue) {
    this.#db = db;
    this.#bus = bus;
    this.#jobQueue = jobQueue;
  }

  /** Examines the next queues. */
  async findSuspectedLosses(): Promise<void> {
    const dispatches = await listOldestDispatches(this.#db, this.#lastSubject, this.#queuesPerRun);
    for (const dispatch of dispatches) await this.#findSuspectedLoss(dispatch);
    this.#lastSubject = dispatches[this.#queuesPerRun - 1]?.queue ?? '';
    this.#queuesPerRun = QUEUES_PER_RUN;
  }

  /** Requeues the jobs of the suspected losses that no later step can explain. */
  async resolveSuspectedLosses(): Promise<void> {
    if (this.#lossesBySubject.size === 0) return;
    const position = await this.#getParseStreamPosition();
    const headSeqBySubject = new Map<string, Promise<number>>();
    const getHeadSeq = (subject: string): Promise<number> =>
      headSeqBySubject.getOrInsertComputed(subject, () =>
        getQueueHead(this.#bus, subject).then((head) => head?.seq ?? Number.POSITIVE_INFINITY),
      );
    const passedLosses: [string, SuspectedLoss][] = [];
    for (const [subject, loss] of this.#lossesBySubject) {
      const headSeqs = await Promise.all(this.#listLaterSubjects(subject).map(getHeadSeq));
      if (loss.streamCreationTime !== position.streamCreationTime || Math.min(...headSeqs) > loss.lastSeq)
        passedLosses.push([subject, loss]);
    }
    const nextPosition = await this.#getParseStreamPosition();
    for (const [subject, loss] of passedLosses) {
      Object.assign(loss, nextPosition);
      if (++loss.passedStepCount < LATER_STEP_COUNT) continue;
      await this.#requeueJobs(subject, loss.cutoff);
      this.#lossesBySubject.delete(subject);
    }
  }

  async #findSuspectedLoss({ queue: subject, dispatchedAt, now }: OldestDispatch): Promise<void> {
    if (this.#lossesBySubject.has(subject) || now.getTime() - dispatchedAt.getTime() < MAX_PUBLISH_DELAY_MS)
      return;
    const headTime =
      (await getQueueHead(this.#bus, subject))?.command.dispatchTime ?? Number.POSITIVE_INFINITY;
    const cutoff = new Date(Math.min(headTime, now.getTime()) - MAX_PUBLISH_DELAY_MS);
    if (dispatchedAt < cutoff)
      this.#lossesBySubject.set(subject, {
        cutoff,
        passedStepCount: 0,
        ...(await this.#getParseStreamPosition()),
      });
  }

  async #getParseStreamPosition(): Promise<Pick<SuspectedLoss, 'lastSeq' | 'streamCreationTime'>> {
    const { state, created } = await getStreamInfo(this.#bus, PARSE_STREAM);
    return { lastSeq: state.last_seq, streamCreationTime: created };
  }

  #listLaterSubjects(subject: string): string[] {
    const { step, lane, tier } = parseQueueSubject(subject);
    // Without a bulk parse queue, uploads of every tier share a queue but not their outcomes.
    const bulkFlags = step === 'parse' && !tier ? [false, true] : [tier === 'bulk'];
    const { settings } = this.#bus.runtime;
    return [
      getParserQueueSubject(settings, 'parse', lane, tier === 'bulk'),
      ...bulkFlags.map((isBulk) => getParserQueueSubject(settings, 'outcome', lane, isBulk)),
    ];
  }

  async #requeueJobs(subject: string, cutoff: Date): Promise<void> {
    const { shutdownSignal } = this.#bus.runtime;
    while (
      !shutdownSignal.aborted &&
      (await this.#jobQueue.runTransaction((transaction) => requeueLostJobs(transaction, subject, cutoff))) >
        0
    )
      this.#queuesPerRun = QUEUES_PER_RUN_AFTER_LOSS;
  }
}
