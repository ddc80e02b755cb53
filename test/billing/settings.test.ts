import { findIanaZone } from '@calbus/ical';
import { TimeZone } from '@calbus/protocol';
import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import {
  AUTUMN,
  cluster,
  createBillingUser,
  createClientSettings,
  createEvent,
  getSuccessBody,
  NOVEMBER,
  OCTOBER,
  runWithBlockedWrites,
} from './billing-user.ts';

const SETTINGS_PATH = '/v1/timesheet/settings';
const meeting = createEvent('meeting', '10-06T09:00', 2);

describe('renaming a client', () => {
  /** Acme has 100.00 from each of a rule, an adjustment, a manual entry and a lock, and Globex has a lock of 300.00. */
  async function createUserWithClients() {
    const user = await createBillingUser({
      clients: ['Acme', 'Globex'].map(createClientSettings),
      rules: [
        { match: { title: 'rocket' }, client: 'acme' },
        { match: { title: 'plant' }, client: 'Globex' },
      ],
    });
    const calendar = await user.addUpload([
      createEvent('locked', '10-06T09:00', 1, { summary: 'Rocket' }),
      createEvent('globex', '10-07T09:00', 3, { summary: 'Plant' }),
      createEvent('rule', '11-03T09:00', 1, { summary: 'Rocket' }),
      createEvent('adjusted', '11-04T09:00', 1, { summary: 'Call' }),
    ]);
    const { occurrence } = (await user.getTimesheet(NOVEMBER)).entries[1];
    await user.adjustOccurrence({ ...occurrence, summary: 'Call\0' }, { client: 'Acme' });
    await user.api.post('/v1/timesheet/entries', { date: '2025-11-05', minutes: 60, client: 'ACME' });
    for (const client of ['Acme', 'Globex']) getSuccessBody(await user.lockPeriod({ ...OCTOBER, client }));
    const renameClients = (...names: string[]) =>
      user.updateSettings(({ clients }) =>
        names.map((name, index) => Object.assign(clients[index], { name })),
      );
    return { ...user, ...calendar, renameClients };
  }

  test('updates rules, tags, adjustments, manual entries and locks, and can be reverted', async () => {
    const user = await createUserWithClients();
    await user.addUpload([createEvent('tagged', '11-06T09:00', 1)]);
    const originalSettings = await user.getSettings();
    const originalTimesheet = await user.getTimesheet(AUTUMN);

    expect(await user.renameClients('Initech')).toMatchObject({
      clients: [
        { id: originalSettings.clients[0].id, name: 'Initech', aliases: ['Acme'] },
        { name: 'Globex' },
      ],
      rules: [{ client: 'Initech' }, { client: 'Globex' }],
    });
    expect(await user.getAmountsByClient(AUTUMN)).toEqual({ Initech: '500.00', Globex: '300.00' });
    expect(await user.getTimesheet(AUTUMN)).toMatchObject({ review: [], differences: [] });
    expect((await user.api.listAllItems('/v1/timesheet/locks'))[1]).toMatchObject({
      client: 'Initech',
      total: { client: 'Initech', amount: '100.00' },
    });
    for (const client of ['Initech', 'Acme'])
      expect((await user.lockPeriod({ ...OCTOBER, client })).body.code).toBe('already_locked');

    expect((await user.renameClients('Acme')).clients[0].aliases).toEqual(['Initech']);
    expect(await user.getTimesheet(AUTUMN)).toEqual(originalTimesheet);
  });

  test('can swap two names', async () => {
    const user = await createUserWithClients();
    const { clients } = await user.renameClients('Globex', 'Acme');
    expect(clients.map(({ aliases }) => aliases)).toEqual([undefined, undefined]);
    expect(await user.getAmountsByClient(AUTUMN)).toEqual({ Globex: '400.00', Acme: '300.00' });
    expect(await user.getTimesheet(AUTUMN)).toMatchObject({ review: [], differences: [] });
  });

  test('a client without `id` keeps its ID and aliases, until another client takes an alias', async () => {
    const user = await createUserWithClients();
    const { clients, rules } = await user.renameClients('Initech');
    await user.api.post('/v1/timesheet/entries', { date: '2025-11-07', minutes: 60, client: 'Acme' });
    const saveClients = async (...names: string[]) =>
      getSuccessBody(await user.api.put(SETTINGS_PATH, { rules, clients: names.map(createClientSettings) }))
        .clients;
    expect(await saveClients('Initech', 'Globex')).toEqual(clients);

    const [initech, , acme] = await saveClients('Initech', 'Globex', 'Acme');
    expect(initech).toEqual({ ...clients[0], aliases: undefined });
    expect(acme.id).not.toBe(initech.id);
    expect(await user.getAmountsByClient(AUTUMN)).toEqual({ Initech: '500.00', Globex: '300.00' });
  });

  test('a concurrent lock is stored under the new name', async () => {
    const user = await createUserWithClients();
    const settings = await user.getSettings();
    settings.clients[0].name = 'Initech';
    const responses = await runWithBlockedWrites([
      () => user.api.put(SETTINGS_PATH, settings),
      () => user.lockPeriod(NOVEMBER),
    ]);
    responses.forEach(getSuccessBody);
    expect((await user.api.listAllItems('/v1/timesheet/locks'))[0]).toMatchObject({
      client: 'Initech',
      total: { amount: '300.00' },
    });
  });
});

describe('the ETag', () => {
  const saveSettings = (api, body: object, ifMatch: string) =>
    api.request('PUT', SETTINGS_PATH, { body, headers: { 'if-match': ifMatch } });

  test('admits exactly one of several concurrent writes, from the first write on', async () => {
    const api = await cluster.api.createUserClient();
    for (let round = 0; round < 10; round++) {
      const { headers, body } = await api.get(SETTINGS_PATH);
      expect(headers.get('etag')).toBe(body.etag);
      const responses = await Promise.all(
        ['A', 'B', 'C'].map((author) => saveSettings(api, { author }, body.etag)),
      );
      const [winner, ...losers] = responses.toSorted((a, b) => a.status - b.status);
      expect(losers).toMatchObject(Array(2).fill({ status: 412, body: { code: 'precondition_failed' } }));
      expect(winner.headers.get('etag')).toBe(winner.body.etag);
      expect((await api.get(SETTINGS_PATH)).body).toEqual(winner.body);
    }
  });

  test('matches in a list, in its weak form and as `*`', async () => {
    const { api, getSettings } = await createBillingUser();
    for (const formatHeader of [(etag) => `"other", ${etag}`, (etag) => `W/${etag}`, () => '*'])
      expect((await saveSettings(api, {}, formatHeader((await getSettings()).etag))).status).toBe(200);
  });

  test('is `ifMatch` on a socket, and a stale `etag` field is ignored', async () => {
    const socket = await (await cluster.api.createUserClient()).openSocket();
    const settings = await socket.call('getTimesheetSettings', {});
    const saveIfUnchanged = () =>
      socket.call('setTimesheetSettings', { ...settings, ifMatch: settings.etag });
    expect(await saveIfUnchanged()).toEqual({
      ...settings,
      etag: expect.not.stringContaining(settings.etag),
    });
    await expect(saveIfUnchanged()).rejects.toMatchObject({
      data: { status: 412, code: 'precondition_failed' },
    });
    await socket.call('setTimesheetSettings', settings);
  });
});

describe('unreadable values', () => {
  const createReference = (calendarId: string, fields: object) => ({
    calendarId,
    uid: 'missing',
    recurrenceId: null,
    start: '2025-10-07T09:00:00Z',
    summary: '[Acme] Missing',
    ...fields,
  });

  test('`TimeZone` accepts exactly the names that `findIanaZone` resolves', () => {
    const letters = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
    const twoLetterNames = letters.flatMap((first) => letters.map((second) => first + second));
    const names = [
      ...twoLetterNames,
      ...twoLetterNames.map((prefix) => `${prefix}T`),
      ...Intl.supportedValuesOf('timeZone'),
      ...['utc', 'pst', 'PRC', 'ROC', 'ROK', 'PST8PDT', 'SystemV/PST8', 'Etc/GMT+5', 'Factory', '+01:00', ''],
    ];
    expect(names.filter((name) => TimeZone.safeParse(name).success !== Boolean(findIanaZone(name)))).toEqual(
      [],
    );
  });

  test.each(['PST', 'IST', 'BST', 'CST'])('the zone %s is rejected', async (timeZone) => {
    const { api, addUpload } = await createBillingUser();
    const { calendarId } = await addUpload([meeting]);
    const responses = await Promise.all([
      api.put(SETTINGS_PATH, { timeZone }),
      api.patch(`/v1/calendars/${calendarId}`, { timeZone }),
      api.get('/v1/occurrences', { ...OCTOBER, tz: timeZone }),
    ]);
    expect(responses).toMatchObject(
      Array(3).fill({ status: 400, body: { detail: expect.stringContaining('IANA') } }),
    );
  });

  test.each([
    [{ start: '9999-12-31T23:00:00Z' }, 400],
    [{ start: '9999-12-31' }, 400],
    [{ start: '0000-01-01' }, 400],
    [{ start: '8999-12-31' }, 200],
    [{ start: '1900-01-01T00:00:00Z' }, 200],
    [{ end: '9999-12-31T23:59:59Z' }, 200],
    [{ start: '2025-10-07', end: '9999-12-31' }, 200],
    [{ start: '2025-10-07', end: 'Sep 13 275760' }, 200],
    [{ recurrenceId: '9999-12-31T23:59:59Z' }, 200],
    [{ recurrenceId: '0000-01-01T00:00:00Z' }, 200],
    [{ recurrenceId: '+275760-09-13T00:00:00Z' }, 200],
    [{ id: '\0\ud800', uid: '\0', summary: '\ud800' }, 200],
  ])(
    'an adjustment with %j has status %i, and breaks no read if it is stored',
    async (fields, expectedStatus) => {
      const user = await createBillingUser({ timeZone: 'Pacific/Auckland' });
      const { calendarId } = await user.addUpload([meeting]);
      const adjusted = { occurrence: createReference(calendarId, fields), adjustment: { title: 'Adjusted' } };
      expect((await user.api.put('/v1/timesheet/adjustments', adjusted)).status).toBe(expectedStatus);
      await sql`
      insert into timesheet_adjustments (user_id, key_digest, adjusted)
      select user_id, 'stored', ${JSON.stringify(adjusted)} from calendars where id = ${calendarId}
    `.execute(cluster.database.db);
      expect((await user.getSummary()).amount).toBe('200.00');
      expect(await user.api.listAllItems('/v1/timesheet/adjustments')).toContainEqual(adjusted);
    },
  );

  test('a stored abbreviation in the settings and in a calendar breaks no read', async () => {
    const user = await createBillingUser();
    const { calendarId, updateFeed } = await user.addFeed([meeting]);
    const { url } = getSuccessBody(await user.api.post('/v1/published-feeds', { calendars: [calendarId] }));
    const settings = { timeZone: 'PST', allDayHours: 0, rules: [], clients: [createClientSettings('Acme')] };
    await sql`
      with calendar as (update calendars set time_zone = 'IST' where id = ${calendarId} returning user_id)
      update timesheet_settings set settings = ${JSON.stringify(settings)} where user_id = (table calendar)
    `.execute(cluster.database.db);
    await updateFeed([meeting, { uid: 'holiday', start: '2025-10-10' }]);

    expect(await user.getSummary()).toEqual({ amount: '200.00', review: ['invalid_time_zone'] });
    expect(await user.getSettings()).toMatchObject({ timeZone: 'PST', ignoredTags: [] });
    const responses = await Promise.all([
      user.api.get('/v1/timesheet', { ...OCTOBER, format: 'csv' }),
      user.api.get('/v1/occurrences', OCTOBER),
      user.api.get('/v1/freebusy', OCTOBER),
      user.api.get('/v1/calendars'),
      user.api.get('/v1/changes'),
      user.api.get(url),
    ]);
    responses.forEach(getSuccessBody);
    expect(getSuccessBody(await user.lockPeriod({ ...OCTOBER, acknowledge: true })).lock.timeZone).toBe(
      'UTC',
    );
  });
});

describe('charges and retainers', () => {
  const CHARGES_PATH = '/v1/timesheet/charges';
  const fee = { type: 'fixed_fee', client: 'Acme', date: '2025-10-06', title: 'Setup', price: '500' };

  test('a charge is edited, locked and renamed with its client', async () => {
    const user = await createBillingUser({
      clients: [{ ...createClientSettings('Acme'), aliases: ['ACM'] }],
    });
    const { charge } = getSuccessBody(await user.api.post(CHARGES_PATH, { ...fee, client: 'acm' }));
    expect(charge).toMatchObject({ client: 'Acme', quantity: '1' });
    const path = `${CHARGES_PATH}/${charge.id}`;
    getSuccessBody(await user.api.put(path, { ...fee, quantity: 2 }));
    const novemberFee = { ...fee, date: NOVEMBER.from };
    const openPath = `${CHARGES_PATH}/${getSuccessBody(await user.api.post(CHARGES_PATH, novemberFee)).charge.id}`;
    const { lock } = getSuccessBody(await user.lockPeriod());
    expect(lock).toMatchObject({ total: { amount: '1000.00' }, charges: [{ chargeId: charge.id }] });

    for (const { status, body } of [
      await user.api.post(CHARGES_PATH, fee),
      await user.api.put(path, novemberFee),
      await user.api.put(openPath, fee),
      await user.api.delete(path),
    ])
      expect({ ...body, status }).toMatchObject({
        status: 409,
        code: 'already_locked',
        nextOpenDate: NOVEMBER.from,
      });

    await user.updateSettings(({ clients }) => Object.assign(clients[0], { name: 'Initech' }));
    await user.updateSettings(({ clients }) => Object.assign(clients[0], { aliases: [] }));
    expect((await user.getTimesheet(AUTUMN)).locks).toMatchObject([{ charges: [{ client: 'Initech' }] }]);
    getSuccessBody(await user.api.delete(`/v1/timesheet/locks/${lock.id}`));
    expect(await user.getAmountsByClient(AUTUMN)).toEqual({ Initech: '1500.00' });
    getSuccessBody(await user.api.delete(path));
    expect((await user.api.delete(path)).body.code).toBe('charge_not_found');
    expect(await user.getAmountsByClient(AUTUMN)).toEqual({ Initech: '500.00' });
  });

  test('a charge for an unlisted client is rejected', async () => {
    const { api } = await createBillingUser();
    expect((await api.post(CHARGES_PATH, { ...fee, client: 'Acne' })).body).toMatchObject({
      code: 'invalid_request',
      detail: expect.stringContaining('"Acne"'),
    });
  });

  test.each([
    ['charge', 201, '1000.00'],
    ['lock', 409, '500.00'],
  ])('a concurrent charge is locked or rejected if the %s commits first', async (first, status, amount) => {
    const user = await createBillingUser();
    const addCharge = () => user.api.post(CHARGES_PATH, fee);
    getSuccessBody(await addCharge());
    const requestFunctions = [addCharge, () => user.lockPeriod()];
    if (first === 'lock') requestFunctions.reverse();
    const responses = await runWithBlockedWrites(requestFunctions);
    expect(responses[requestFunctions.indexOf(addCharge)].status).toBe(status);
    expect(await user.getTimesheet(AUTUMN)).toMatchObject({
      totals: [{ amount }],
      locks: [{ total: { amount } }],
    });
  });

  test("a week's overage follows from the manual entries and events of earlier months", async () => {
    const retainer = { from: '2025-09-01', monthly: '1000', includedMinutes: 120, rollover: true };
    const user = await createBillingUser({ clients: [{ ...createClientSettings('Acme'), retainer }] });
    await user.addUpload([createEvent('a', '10-06T09:00', 1), createEvent('b', '11-25T09:00', 6)]);
    getSuccessBody(
      await user.api.post('/v1/timesheet/entries', { date: '2025-09-02', minutes: 90, client: 'Acme' }),
    );
    expect(await user.getTimesheet({ from: '2025-11-24', to: NOVEMBER.to })).toMatchObject({
      totals: [{ amount: '250.00' }],
      retainers: [{ carriedMinutes: 90, overageMinutes: 150 }],
    });
  });
});
