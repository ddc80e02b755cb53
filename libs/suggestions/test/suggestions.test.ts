import { TimesheetSettings } from '@calbus/protocol';
import { describe, expect, test } from 'vitest';
import { applySuggestion } from '../src/index.ts';
import {
  createMeetings,
  createOccurrences,
  type EventSpec,
  suggestAndAccept,
  TWO_CLIENTS,
} from './fixtures.ts';

const SATURDAY = { start: '2026-03-07T11:00:00Z', end: '2026-03-07T12:00:00Z' };

const JUNE = { start: '2026-06-09T10:00:00Z', end: '2026-06-09T11:00:00Z' };

const adjustEvents = (events: EventSpec[], indexes: number[], adjustment: object) => ({
  adjustments: createOccurrences(events).flatMap((occurrence, index) =>
    indexes.includes(index) ? { occurrence, adjustment } : [],
  ),
});

test("one suggestion merges a client's domain, name and ticket prefix", async () => {
  const { items } = await suggestAndAccept([
    ...TWO_CLIENTS,
    'ACME: report',
    'ACM-1 login',
    'ACM-2 search',
    'Dentist',
  ]);
  expect(items[0]).toMatchObject({
    client: 'ACME',
    isNewClient: true,
    entryCount: 7,
    minutes: 420,
    sources: ['attendee_domain', 'title_word', 'ticket_prefix'],
    rules: [{ attendeeDomain: 'acme.example' }, { titleWords: 'ACME' }, { titleWords: 'ACM-' }].map(
      (match) => ({ match, client: 'ACME' }),
    ),
  });
  expect(items).toHaveLength(2);
});

test('`minutes` includes the time that overlaps an unassigned entry', async () => {
  const overlapping: EventSpec = [
    'Errand',
    [],
    { start: '2026-03-02T10:30:00Z', end: '2026-03-02T11:00:00Z' },
  ];
  const { items } = await suggestAndAccept([...TWO_CLIENTS, overlapping]);
  expect(items.map(({ minutes }) => minutes)).toEqual([240, 240]);
});

describe('domains', () => {
  test.each(['gmail.com', 'own.example', 'resource.calendar.google.com', 'fireflies.ai'])(
    '%s is no client',
    async (domain) => {
      expect((await suggestAndAccept([...TWO_CLIENTS, ...createMeetings(domain)])).clients).toEqual([
        'Acme',
        'Globex',
      ]);
    },
  );

  test('subdomains and country domains are one client', async () => {
    const { items } = await suggestAndAccept([
      ...createMeetings('eu.acme.co.uk'),
      ...createMeetings('acme.de'),
    ]);
    expect(items.map(({ rules }) => rules.map(({ match }) => match?.attendeeDomain))).toEqual([
      ['acme.co.uk', 'acme.de'],
    ]);
  });

  test("without `me`, the user is told from the only client's contact", async () => {
    expect((await suggestAndAccept([...createMeetings('acme.example'), 'Acme report'])).clients).toEqual([
      'Acme',
    ]);
  });

  test("a small client with one title is suggested if another client's meeting has that title", async () => {
    const { clients } = await suggestAndAccept([
      ...createMeetings('acme-example.com', Array(3).fill('Planning')),
      ...createMeetings('coach.example', Array(3).fill('Session')),
      ['Planning', ['pm@globex.example']],
      ...Array(20).fill('Writing'),
    ]);
    expect(clients).toEqual(['Acme Example']);
  });

  test('a subcontractor of two clients is no client, and does not prevent an assignment', async () => {
    const { clients, clientsByTitle } = await suggestAndAccept([
      ...TWO_CLIENTS,
      ['Handover', ['pm@acme.example', 'dev@vendor.example']],
      ['Demo', ['pm@globex.example', 'dev@vendor.example']],
      ['Catch-up', ['dev@vendor.example']],
    ]);
    expect(clients).toEqual(['Acme', 'Globex']);
    expect(clientsByTitle).toMatchObject({ Handover: 'Acme', Demo: 'Globex', 'Catch-up': null });
  });
});

describe('stays unassigned:', () => {
  const SOLO_WORK = ['Acme: review', 'Acme: planning', 'Acme kickoff', 'Globex: review', 'Globex: planning'];

  test.each<[string, EventSpec]>([
    ['a generic word that clients share', 'Standup notes'],
    ["a meeting with two clients' domains", ['Integration', ['pm@acme.example', 'pm@globex.example']]],
    ['a title that names one client in a meeting with another', ['Lessons from Acme', ['pm@globex.example']]],
    ['a title that names two clients', 'Acme and Globex review'],
    ['a later meeting with another client', ['Acme demo', ['pm@acme.example', 'pm@globex.example'], JUNE]],
    ["a client's name as an ordinary word", 'Read about the acme of art'],
    ["a personal event with a client's contact", ['Barbecue', ['pm@acme.example'], SATURDAY]],
  ])('%s', async (_, event) => {
    const { clientsByTitle } = await suggestAndAccept([...TWO_CLIENTS, ...SOLO_WORK, event]);
    expect(clientsByTitle).toMatchObject({
      [typeof event === 'string' ? event : event[0]]: null,
      'Acme: review': 'Acme',
      'Globex: review': 'Globex',
    });
  });

  test('a label whose titles do not resemble work', async () => {
    const chores = ['Chores: taxes', 'Chores: laundry', 'Chores: garden'];
    expect((await suggestAndAccept([...TWO_CLIENTS, ...SOLO_WORK, ...chores])).clients).toEqual([
      'Acme',
      'Globex',
    ]);
  });

  test("a label that only starts a client's name", async () => {
    const events = [...createMeetings('carlsberg.example'), ...createMeetings('globex.example')];
    const errands = ['Car: tyres', 'Car: inspection', 'Car: wash'];
    const work = ['Glob: review', 'Glob: planning'];
    const { clientsByTitle } = await suggestAndAccept([...events, ...errands, ...work]);
    expect(clientsByTitle).toMatchObject({ 'Car: wash': null, 'Glob: review': 'Glob' });
  });

  test.each([
    ['Green', 'green-energy.example', 'Green Energy'],
    ['Garden', 'garden-tools.example', 'Garden Tools'],
    ['Orange category', 'orange.example', 'Orange'],
  ])('the category %s beside %s', async (category, domain, client) => {
    const errands = ['Dentist', 'Haircut'].map((title) => [title, [], { categories: [category] }]);
    const { clients, clientsByTitle } = await suggestAndAccept([
      ...TWO_CLIENTS,
      ...createMeetings(domain),
      ...errands,
    ]);
    expect(clients).toEqual(['Acme', 'Globex', client].sort());
    expect(clientsByTitle.Dentist).toBeNull();
  });

  test("a joint meeting with a contact at a mail provider, who may be another client's", async () => {
    const { clientsByTitle } = await suggestAndAccept([
      ...TWO_CLIENTS,
      ...SOLO_WORK,
      ...['Initech: review', 'Initech: planning', 'Initech: kickoff'].map((title) => [
        title,
        ['a@gmail.com'],
      ]),
      ['Integration', ['pm@acme.example', 'b@gmail.com']],
    ]);
    expect(clientsByTitle).toMatchObject({ Integration: null, 'Initech: review': 'Initech' });
  });

  test('a title that was marked as personal', async () => {
    const events = [...TWO_CLIENTS, 'Acme choir', 'Acme choir'];
    const { items } = await suggestAndAccept(events, {}, adjustEvents(events, [8], { excluded: true }));
    expect(items.map(({ entryCount }) => entryCount)).toEqual([4, 4]);
  });
});

describe('calendars and categories', () => {
  const calendars = ['Acme', 'Globex', 'Work'].map((name) => ({
    id: name.toLowerCase(),
    name,
    lastSuccessAt: null,
    failing: false,
  }));
  const createBlocks = (fields: object): EventSpec[] =>
    ['Design', 'Build', 'Test'].map((title) => [title, [], fields]);

  test('a calendar per client is suggested, and a general one is not', async () => {
    const events = calendars.flatMap(({ id }) => createBlocks({ calendarId: id }));
    const { items } = await suggestAndAccept(events, {}, { calendars });
    expect(items.flatMap(({ rules }) => rules)).toEqual([
      { match: { calendar: 'acme' }, client: 'Acme' },
      { match: { calendar: 'globex' }, client: 'Globex' },
    ]);
  });

  test("a category that holds one client's meetings assigns its solo work", async () => {
    const categories = ['Blue'];
    const meetings = createMeetings('acme.example').map(([title, guests]) => [title, guests, { categories }]);
    const events = [...meetings, ...createMeetings('globex.example'), ...createBlocks({ categories })];
    expect((await suggestAndAccept(events)).clientsByTitle.Design).toBe('Acme');
  });
});

describe('earlier decisions', () => {
  test("a listed client's alias gives its domain and titles to it", async () => {
    const clients = [{ name: 'Example Holding', aliases: ['Acme'] }];
    const { items } = await suggestAndAccept([...TWO_CLIENTS, 'Acme: report'], { clients });
    expect(items[0]).toMatchObject({ client: 'Example Holding', isNewClient: false, entryCount: 5 });
  });

  test('an adjusted meeting names the client of its domain', async () => {
    const { items } = await suggestAndAccept(
      TWO_CLIENTS,
      {},
      adjustEvents(TWO_CLIENTS, [0], { client: 'Bank' }),
    );
    expect(items[1]).toMatchObject({
      client: 'Bank',
      entryCount: 3,
      sources: ['attendee_domain', 'earlier_decision'],
    });
  });

  test.each([
    [[0, 1], 2],
    [[0, 2], undefined],
  ])('a title adjusted at indexes %j is suggested for %s more entries', async (indexes, entryCount) => {
    const events = Array(4).fill('Night build');
    const { items } = await suggestAndAccept(events, {}, adjustEvents(events, indexes, { client: 'Acme' }));
    expect(items[0]?.entryCount).toBe(entryCount);
  });

  test("no rule takes an entry from another client's unlisted tag", async () => {
    const events: EventSpec[] = [...TWO_CLIENTS, ...TWO_CLIENTS, ['[Initech] Audit', ['pm@acme.example']]];
    const { clients, clientsByTitle } = await suggestAndAccept(events, { clients: [{ name: 'Acme' }] });
    expect(clients).toEqual(['Acme', 'Globex']);
    expect(clientsByTitle.Audit).toBe('Initech');
  });

  test('nothing is suggested after a catch-all rule', async () => {
    expect((await suggestAndAccept(TWO_CLIENTS, { rules: [{ billable: false }] })).items).toEqual([]);
  });

  test('a title rule over two domains is reported, and does not name the client of either', async () => {
    const rules = [{ match: { titleWords: 'standup' }, client: 'Acme' }];
    const { warnings, clients } = await suggestAndAccept(TWO_CLIENTS, { rules });
    expect(warnings).toMatchObject([
      { ruleIndex: 0, message: expect.stringContaining('acme.example and globex.example') },
    ]);
    expect(clients).toEqual(['Acme', 'Globex']);
  });

  test.each([
    [
      'globex.example',
      [{ ruleIndex: 0, domains: [{ domain: 'globex.example', client: 'Bank', entryCount: 1 }] }],
    ],
    ['unknown.example', []],
  ])('a title rule that takes one meeting with %s has the warnings %j', async (domain, expectedWarnings) => {
    const rules = [
      { match: { titleWords: 'Acme' }, client: 'Acme' },
      { match: { attendeeDomain: 'globex.example' }, client: 'Bank' },
    ];
    const events: EventSpec[] = ['Acme: review', ['Acme demo', [`pm@${domain}`]]];
    const { warnings } = await suggestAndAccept(events, { rules, me: ['me@own.example'] });
    expect(warnings).toMatchObject(expectedWarnings);
  });
});

test('listing the first client lists the tagged ones, so that their tags still outrank rules', async () => {
  const { items } = await suggestAndAccept(TWO_CLIENTS);
  const { settings, addedClients } = applySuggestion(TimesheetSettings.parse({}), {
    suggestion: items[0],
    taggedClients: ['Initech', 'acme'],
  });
  expect(settings.clients.map(({ name }) => name)).toEqual(['Acme', 'Initech']);
  expect(addedClients).toEqual(['Acme', 'Initech']);
});
