import {
  type Bus,
  deleteAckedMessages,
  FETCH_STREAM,
  getStreamContents,
  PARSE_STREAM,
  subscribeToTopic,
  topics,
} from '@calbus/bus';

/** A consumer's info is expensive on NATS 2.9. An idle dynamic queue needs no sweep, because its consumer is replaced. */
const DYNAMIC_QUEUES_PER_RUN = 2;
const STATIC_FETCH_SUBJECTS = 'sync.fetch.*';

/** Returns a task that deletes acknowledged messages from the static queues and from the next few open ones. */
export function createAckedMessageSweeper(bus: Bus): () => Promise<void> {
  let openSubjects: string[] = [];
  let lastSubject = '';
  subscribeToTopic(bus, topics.queuesOpen, {}, (subjects) => {
    openSubjects = subjects;
  });
  return async () => {
    const streams = await Promise.all([
      getStreamContents(bus, FETCH_STREAM, STATIC_FETCH_SUBJECTS),
      getStreamContents(bus, PARSE_STREAM),
    ]);
    const staticSubjects = streams.flatMap(({ subjects }) => subjects);
    const dynamicSubjects = openSubjects
      .filter((subject) => subject > lastSubject)
      .sort()
      .slice(0, DYNAMIC_QUEUES_PER_RUN);
    lastSubject = dynamicSubjects[DYNAMIC_QUEUES_PER_RUN - 1] ?? '';
    for (const subject of [...staticSubjects, ...dynamicSubjects]) await deleteAckedMessages(bus, subject);
  };
}
