// A program outside the checkout, compiled with --strict against the installed package and then run.
import { createClient, type Job } from 'calbus/client';
import { expand, type Occurrence } from 'calbus/ical';

export async function expandAndSyncFeed(url: string, token: string, feed: Uint8Array) {
  const window = { from: '2026-03-01', to: '2026-04-01' };
  const expandedOccurrences: Occurrence[] = (await expand(feed, window)).occurrences;

  const client = createClient({ server: url, token });
  const upload = await client.uploadCalendar(feed);
  const job: Job = await client.waitForJob(upload.job.id);
  const { items } = await client.listOccurrences(window);

  // @ts-expect-error: this compiles only if `job.state` has degraded to `any`
  job.state satisfies number;
  // @ts-expect-error: this compiles only if `start` has degraded to `any`
  expandedOccurrences[0]?.start satisfies number | undefined;
  return { state: job.state, storedCount: items.length, expandedCount: expandedOccurrences.length };
}
