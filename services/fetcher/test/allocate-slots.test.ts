import { readSettings } from '@calbus/runtime';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { allocateSlots } from '../src/dynamic-queues/allocate-slots.ts';

const DEFAULT_SETTINGS = readSettings({});

const createQueue = (fields) => ({
  step: 'fetch',
  lane: 'manual',
  tier: 'normal',
  hostKey: 'a',
  messageCount: 100,
  hasConsumer: false,
  occupiedSlots: 0,
  isResponsive: true,
  roundRobinOrder: 0,
  ...fields,
});

function listSlots(queues, settings = DEFAULT_SETTINGS) {
  const slotsByQueue = allocateSlots(queues, settings);
  return queues.map((queue) => slotsByQueue.get(queue) ?? 0);
}

test.each([
  ['a backlog leaves two slots', [{}], [5]],
  ['backlogs share equally', [{}, { tier: 'bulk' }, { lane: 'scheduled' }], [2, 2, 1]],
  ['first jobs of the manual lane may use every slot', [{ tier: 'first' }], [7]],
  ['those of the scheduled lane leave one', [{ tier: 'first', lane: 'scheduled' }], [6]],
  [
    'a first job gets a slot beside hanging requests',
    [
      { hasConsumer: true, occupiedSlots: 5 },
      { tier: 'first', messageCount: 1 },
    ],
    [5, 1],
  ],
  [
    'a slot moves only once it is released',
    [{ hasConsumer: true, occupiedSlots: 5 }, { tier: 'bulk' }],
    [3, 0],
  ],
  ['an empty queue gives way', [{ hasConsumer: true, messageCount: 0 }, { tier: 'bulk' }], [0, 5]],
])('%s', (_name, queues, expectedSlots) => {
  expect(listSlots(queues.map(createQueue))).toEqual(expectedSlots);
});

test('2,000 stalled hosts leave consumers for a responsive one', () => {
  const stalledQueues = Array.from({ length: 2000 }, (_, index) =>
    createQueue({ hostKey: `h${index}`, isResponsive: false }),
  );
  const slots = listSlots([...stalledQueues, createQueue({ roundRobinOrder: 1 })]);
  expect(slots.filter(Boolean)).toHaveLength(33);
  expect(slots.at(-1)).toBe(5);
});

test('stalled hosts leave slots for the shared bulk queue', () => {
  const createBulkQueue = (hostKey) => createQueue({ hostKey, tier: 'bulk', isResponsive: false });
  const stalledQueues = Array.from({ length: 2000 }, (_, index) => createBulkQueue(`h${index}`));
  expect(listSlots([...stalledQueues, createBulkQueue(undefined)]).at(-1)).toBe(100);
});

test.each([
  [0, [1, 0]],
  [-60_000, [0, 1]],
])('the only slot goes to the lower priority after a long wait: %i ms', (roundRobinOrder, expectedSlots) => {
  const queues = [createQueue({}), createQueue({ lane: 'scheduled', tier: 'bulk', roundRobinOrder })];
  expect(listSlots(queues, { ...DEFAULT_SETTINGS, CALBUS_HOST_CONCURRENCY: 1 })).toEqual(expectedSlots);
});

test('no sequence of demands exceeds a limit or leaves all queues without slots', () => {
  const queueFields = ['a', 'b'].flatMap((hostKey) =>
    ['manual', 'scheduled'].flatMap((lane) =>
      ['first', 'normal', 'bulk'].map((tier) => ({ hostKey, lane, tier })),
    ),
  );
  const limit = fc.integer({ min: 1, max: 12 });
  const step = fc.array(fc.record({ messageCount: fc.nat(9), finishedCount: fc.nat(3) }), {
    minLength: 12,
    maxLength: 12,
  });
  fc.assert(
    fc.property(
      limit,
      limit,
      limit,
      fc.array(step, { maxLength: 8 }),
      (hostLimit, laneLimit, bulkLimit, steps) => {
        const settings = {
          ...DEFAULT_SETTINGS,
          CALBUS_HOST_CONCURRENCY: hostLimit,
          CALBUS_FETCH_CONCURRENCY: laneLimit,
          CALBUS_USER_CONCURRENCY: bulkLimit,
        };
        const queues = queueFields.map(createQueue);
        const sumSlots = (isIncluded) =>
          queues.filter(isIncluded).reduce((sum, queue) => sum + queue.occupiedSlots, 0);
        for (const changes of steps) {
          for (const [index, { messageCount, finishedCount }] of changes.entries()) {
            const occupiedSlots = Math.max(queues[index].occupiedSlots - finishedCount, 0);
            Object.assign(queues[index], { messageCount, occupiedSlots, hasConsumer: occupiedSlots > 0 });
          }
          for (const [queue, slots] of allocateSlots(queues, settings))
            queue.occupiedSlots = Math.max(queue.occupiedSlots, slots);
          const sharedSlotCount = Number(hostLimit > 1 && laneLimit > 1);
          expect(sumSlots(({ hostKey }) => hostKey === 'a') + sharedSlotCount).toBeLessThanOrEqual(hostLimit);
          expect(sumSlots(({ lane }) => lane === 'manual') + Math.floor(laneLimit / 2)).toBeLessThanOrEqual(
            laneLimit,
          );
          expect(sumSlots(({ lane, tier }) => lane === 'manual' && tier === 'bulk')).toBeLessThanOrEqual(
            bulkLimit,
          );
          expect(sumSlots(() => true)).toBeGreaterThan(0);
        }
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
