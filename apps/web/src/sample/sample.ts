import type { Calendar } from '@calbus/client';
import type { Period, TimesheetClient } from '@calbus/protocol';
import { isSameClientName } from '@calbus/protocol/client-matching';
import sampleUrl from '../../../../samples/contractor.ics';
import { api } from '../api/client.ts';
import type { QueryTopic } from '../api/query-client.ts';
import { isEqualJson, updateSettings } from '../billing/settings.ts';
import { addToDate, getToday } from '../format/dates.ts';

const SAMPLE_EXTERNAL_ID = 'calbus-sample';

export const SAMPLE_TOPICS: QueryTopic[] = ['calendars', 'occurrences', 'timesheet', 'timesheet-settings'];

const SAMPLE_RATES = { Acme: '120.00', Globex: '135.00', Initech: '95.00' };

const SAMPLE_CLIENTS = Object.entries(SAMPLE_RATES).map(
  ([name, hourly]): TimesheetClient => ({
    name,
    currency: 'EUR',
    rates: [{ hourly }],
    rounding: { minutes: 15, mode: 'up', per: 'entry' },
  }),
);

export const isSample = ({ externalId }: Calendar): boolean => externalId === SAMPLE_EXTERNAL_ID;

/** Uploads the sample calendar. Adds `SAMPLE_CLIENTS` too, unless the user has configured clients. */
export async function addSample(): Promise<void> {
  // Another tab, or an attempt that lost its connection, may have added it.
  const [existingSample] = await api.all('listCalendars', { externalId: SAMPLE_EXTERNAL_ID });
  if (existingSample) return;
  const feed = await (await fetch(sampleUrl)).blob();
  await updateSettings(({ clients }) => ({ clients: clients.length > 0 ? clients : SAMPLE_CLIENTS }));
  const { job } = await api.uploadCalendar(feed, { externalId: SAMPLE_EXTERNAL_ID });
  await api.waitForJob(job.id);
}

/** A timesheet spans at most ten years, and only a timesheet lists charges. */
function getChargeSearchPeriod(): Period {
  const to = addToDate(getToday(), { years: 2 });
  return { from: addToDate(to, { years: -10 }), to };
}

/** Ignores `id`, which the server assigns. */
const isUnmodifiedSampleClient = ({ id: _id, ...fields }: TimesheetClient): boolean =>
  SAMPLE_CLIENTS.some((sampleClient) => isEqualJson(sampleClient, fields));

/** Also resolves to true if a request fails, so that a client is never removed unchecked. */
async function hasInvoicesOrCharges({ name: client }: TimesheetClient): Promise<boolean> {
  try {
    if ((await api.listInvoices({ client, limit: 1 })).items.length > 0) return true;
    return (await api.getTimesheet({ ...getChargeSearchPeriod(), client })).charges.length > 0;
  } catch {
    return true;
  }
}

/** Deletes the sample. Keeps a client that was modified or has a rule, an invoice or a charge, as it may be in real use. */
export async function removeSample(calendarId: string): Promise<void> {
  await api.deleteCalendar({ calendarId });
  await updateSettings(async ({ clients, rules }) => {
    const keptClients: TimesheetClient[] = [];
    for (const client of clients)
      if (
        !isUnmodifiedSampleClient(client) ||
        rules.some((rule) => isSameClientName(rule.client ?? '', client.name)) ||
        (await hasInvoicesOrCharges(client))
      )
        keptClients.push(client);
    return { clients: keptClients };
  });
}
