import { buildTimesheet } from '@calbus/timesheet';
import { expect, test } from 'vitest';
import { generateQuarter, HABITS } from '../../../bench/suites/suggestions/generate-quarter.ts';
import { createInputs } from '../../../bench/suites/suggestions/simulated-user.ts';
import { listSuggestions } from '../src/index.ts';

const LANGUAGES = ['English', 'German', 'Japanese'];

test.each(Object.keys(HABITS).map((habit, index) => ({ habit, language: LANGUAGES[index % 3], seed: 0 })))(
  "each suggestion for $habit in $language assigns what it states, one client's entries, alone and in either order",
  async (options) => {
    const quarter = generateQuarter(options);
    const { request, readOccurrences } = createInputs(quarter);
    const { items } = await listSuggestions(request, readOccurrences);
    expect(items.length).toBeGreaterThan(2);

    async function listAssignedEntries(accepted: typeof items) {
      const settings = { ...request.settings, rules: accepted.flatMap(({ rules }) => rules) };
      return (await buildTimesheet({ ...request, settings }, readOccurrences)).entries.filter(
        ({ client }) => client,
      );
    }

    const clientsById = new Map();
    for (const item of items) {
      const entries = await listAssignedEntries([item]);
      expect(entries).toHaveLength(item.entryCount);
      expect(entries.reduce((sum, { minutes }) => sum + minutes, 0)).toBe(item.minutes);
      const trueClients = new Set(entries.map(({ occurrence }) => quarter.clientsByUid[occurrence.uid]));
      expect([...trueClients]).toEqual([expect.any(String)]);
      for (const { id } of entries) clientsById.set(id, item.client);
    }
    for (const accepted of [items, items.toReversed()])
      expect(new Map((await listAssignedEntries(accepted)).map(({ id, client }) => [id, client]))).toEqual(
        clientsById,
      );
  },
);

test.each([
  ['a topic that accompanies one client by chance', 'abbreviations', 'German', 202],
  ['a small client that is classified as a vendor', 'abbreviations', 'French', 203],
  ['a small client whose domain is not its name', 'invitations', 'Japanese', 201],
  ['a large personal calendar', 'calendars', 'Spanish', 1],
  ['a recurring title about another client', 'freemail', 'English', 201],
])('no entry goes to the wrong client despite %s', async (_, habit, language, seed) => {
  const quarter = generateQuarter({ habit, language, seed });
  const { request, readOccurrences } = createInputs(quarter);
  const { items } = await listSuggestions(request, readOccurrences);
  const settings = { ...request.settings, rules: items.flatMap(({ rules }) => rules) };
  const { entries } = await buildTimesheet({ ...request, settings }, readOccurrences);
  expect(items.length).toBeGreaterThan(2);
  for (const { client } of items) {
    const assigned = entries.filter((entry) => entry.client === client);
    const trueClients = new Set(assigned.map(({ occurrence }) => quarter.clientsByUid[occurrence.uid]));
    expect([...trueClients]).toEqual([expect.any(String)]);
  }
});
