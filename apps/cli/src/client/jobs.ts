import type { Client, Job } from '@calbus/client';
import { createDateTimeFormatter } from './dates.ts';
import { createCalendarNameLookup, findCalendar, toShortId } from './find-calendar.ts';
import { type FollowOptions, followAndPrintJobs } from './follow-jobs.ts';
import { type CommonOptions, createCliClient } from './gateway-client.ts';
import { printList } from './table.ts';
import { printJson, printLine } from './terminal.ts';

interface ListOptions extends CommonOptions {
  calendar?: string;
  state?: Job['state'];
  running?: boolean;
  limit: number;
}

export async function listJobs(options: ListOptions): Promise<void> {
  const client = createCliClient(options);
  const { state, running, limit } = options;
  const calendars = await client.all('listCalendars');
  const calendar = options.calendar && findCalendar(calendars, options.calendar).id;
  const { items } = await client.listJobs({ calendar, state, running, limit });
  const getCalendarName = createCalendarNameLookup(calendars);
  const formatDateTime = createDateTimeFormatter();
  await printList(items, options, 'There are no such jobs.', [
    { title: 'ID', getValue: ({ id }) => toShortId(id) },
    { title: 'STARTED', getValue: ({ createdAt }) => formatDateTime(createdAt) },
    { title: 'CALENDAR', getValue: ({ calendarId }) => getCalendarName(calendarId), isShrinkable: true },
    { title: 'STATE', getValue: (job) => job.state },
    { title: 'MESSAGE', getValue: ({ message }) => message, isShrinkable: true },
  ]);
}

/** Returns the newest job whose short ID is `id`, or else the job whose full ID is `id`. */
async function findJob(client: Client, id: string): Promise<Job> {
  if (id === toShortId(id))
    for await (const job of client.items('listJobs', { limit: 1000 }))
      if (toShortId(job.id) === id) return job;
  return (await client.getJob({ jobId: id })).job;
}

export async function cancelJob(id: string, options: CommonOptions): Promise<void> {
  const client = createCliClient(options);
  const { job } = await client.cancelJob({ jobId: (await findJob(client, id)).id });
  await (options.json ? printJson(job) : printLine(`The job is ${job.state}.`));
}

export async function retryJob(id: string, options: CommonOptions & FollowOptions): Promise<void> {
  const client = createCliClient(options);
  const { id: jobId, calendarId } = await findJob(client, id);
  const { calendar } = await client.getCalendar({ calendarId });
  await followAndPrintJobs(
    client,
    [{ label: calendar.name, submitJob: () => client.retryJob({ jobId }) }],
    options,
  );
}

export async function watchJobs(options: CommonOptions): Promise<void> {
  const client = createCliClient(options);
  const [calendars, jobs] = await Promise.all([
    client.all('listCalendars'),
    client.all('listJobs', { running: true }),
  ]);
  const getCalendarName = createCalendarNameLookup(calendars);
  const jobRequests = jobs
    .reverse()
    .map((job) => ({ label: getCalendarName(job.calendarId), submitJob: async () => ({ job }) }));
  await followAndPrintJobs(client, jobRequests, options);
}
