import { type Bus, getParserQueueSubject, QueueWorker, type WorkMessage } from '@calbus/bus';
import type { JobQueue } from '@calbus/jobs';
import { Lane } from '@calbus/protocol';

const OUTCOME_SLOTS = 500;
const MAX_ACK_PENDING = 20 * OUTCOME_SLOTS;

/** Outcomes have separate queues, so that a 304 never waits behind a large feed. */
export async function consumeOutcomes(bus: Bus, queue: JobQueue): Promise<void> {
  async function recordOutcome({ command, span }: WorkMessage<'outcome'>): Promise<void> {
    span.setAttributes({ 'calbus.outcome': command.outcome.kind });
    await bus.runtime
      .retryWhileUnavailable('record an outcome', () => queue.recordOutcome(command))
      .finally(() => span.end());
  }

  for (const lane of Lane.options) {
    const worker = new QueueWorker(bus, { step: 'outcome', slots: OUTCOME_SLOTS }, recordOutcome);
    for (const isBulk of [false, true]) {
      const subject = getParserQueueSubject(bus.runtime.settings, 'outcome', lane, isBulk);
      await worker.consumeStaticQueue(subject, MAX_ACK_PENDING);
    }
  }
}
