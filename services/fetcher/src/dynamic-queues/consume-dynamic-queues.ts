import {
  type Bus,
  handleRequest,
  parseQueueSubject,
  type QueueWorker,
  requestSubjects,
  subscribeToTopic,
  topics,
} from '@calbus/bus';
import type { Lane } from '@calbus/protocol';

/** Pulls from the queues that the controller has opened, and reports their status to it. */
export function consumeDynamicQueues(bus: Bus, workers: Map<Lane, QueueWorker<'fetch'>>): void {
  subscribeToTopic(bus, topics.queuesOpen, {}, (subjects) => {
    for (const [lane, worker] of workers)
      worker.setDynamicQueues(subjects.filter((subject) => parseQueueSubject(subject).lane === lane));
  });
  subscribeToTopic(bus, topics.queuesNonEmpty, {}, (subjects) => {
    for (const worker of workers.values()) worker.markQueuesNonEmpty(subjects);
  });
  handleRequest(bus, requestSubjects.queueStatuses, async () => ({
    instance: bus.runtime.instanceId,
    statuses: [...workers.values()].flatMap((worker) => worker.listDynamicQueueStatuses()),
  }));
}
