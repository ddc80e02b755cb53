import { type Cluster, createSeededRandom, type FeedServer, type Random } from '@calbus/testkit';
import { expect } from 'vitest';
import { addInitialEvents, editCalendar, type FeedOptions } from './edit-calendar.ts';
import { formatFeed } from './format-feed.ts';
import { assertAdjustmentsAttached, assertDifferencesCovered } from './oracle.ts';
import { SimulatedUser } from './simulated-user.ts';
import { MONTHS, TrueCalendar } from './true-calendar.ts';

export interface SequenceOptions extends FeedOptions {
  seed: number;
  /** Each step has its own random generator, so omitting an index shrinks a failing sequence. */
  stepIndexes: number[];
}

/** Runs one random sequence as a new user. The message of an error lists the steps up to the failure. */
export async function runSequence(
  cluster: Cluster,
  feedServer: FeedServer,
  options: SequenceOptions,
): Promise<void> {
  const { provider, seed, stepIndexes, regeneratesUids, hasGlitches } = options;
  const log: string[] = [];
  const calendar = new TrueCalendar();
  const api = await cluster.api.createUserClient();
  const user = new SimulatedUser(api, calendar, log);
  const feed = feedServer.serveFeed();
  let calendarId: string;

  function publishFeed(): void {
    const uidPrefix = regeneratesUids ? `${feed.requests.length}-` : '';
    feed.setResponses(formatFeed(calendar.listServedEvents(), provider, uidPrefix));
  }

  async function syncFeed(): Promise<void> {
    log.push('fetch');
    publishFeed();
    expect(await api.syncCalendar(calendarId)).toMatchObject({ state: 'done' });
  }

  /** A failed fetch changes no entry, and `stale_calendar` covers the edits that it missed. */
  async function failSync(): Promise<void> {
    log.push('fetch fails');
    feed.setResponses(404);
    expect(await api.syncCalendar(calendarId)).toMatchObject({ state: 'failed' });
    for (const [index, { entries, review }] of (await user.readTimesheets()).entries()) {
      expect(entries).toEqual(user.timesheets[index].entries);
      expect(review).toContainEqual(
        expect.objectContaining({ code: 'stale_calendar', blocking: true, calendarId }),
      );
    }
  }

  async function editAndSync(random: Random): Promise<void> {
    log.push(...editCalendar(calendar, options, random));
    if (hasGlitches && random.nextBoolean(0.15)) await failSync();
    await syncFeed();
    // A Google feed is by design complete, so an omission equals a deletion until the event returns.
    if (provider === 'google' && calendar.omittedEvent) {
      log.push(...editCalendar(calendar, { ...options, hasGlitches: false }, random));
      await syncFeed();
    }
    await user.verifyTimesheets();
    // A new UID or a glitch that coincides with an edit may need a question. A plain edit does not.
    if (!regeneratesUids && !hasGlitches) assertAdjustmentsAttached(calendar, user.timesheets);
  }

  const weightedSteps: [weight: number, runStep: (random: Random) => Promise<void>][] = [
    [9, editAndSync],
    [4, (random) => user.adjustOccurrence(random)],
    [4, (random) => user.lockMonth(random)],
    [1, (random) => user.unlockMonth(random)],
    [2, (random) => user.answerItems(() => random.nextBoolean(0.5))],
    [1, () => user.answerAllItems()],
  ];
  const steps = weightedSteps.flatMap(([weight, runStep]) => Array.from({ length: weight }, () => runStep));

  try {
    log.push(...addInitialEvents(calendar, options, createSeededRandom(seed)));
    await user.saveSettings();
    publishFeed();
    calendarId = (await api.addAndSyncCalendar({ url: feed.url, refreshSeconds: null })).calendar.id;
    await user.verifyTimesheets();
    expect(user.describeOpenItems()).toEqual([]);

    for (const stepIndex of stepIndexes) {
      const random = createSeededRandom(seed, stepIndex);
      await random.pickElement(steps)(random);
    }

    await user.answerAllItems();
    const wholePeriod = { from: MONTHS[0].from, to: MONTHS.at(-1).to };
    const [timesheet] = await user.readTimesheets([wholePeriod]);
    expect(timesheet.review).toEqual([]);
    assertDifferencesCovered(calendar, [timesheet]);
  } catch (error) {
    const lines = [`Seed ${seed} (${provider}):`, ...log, 'Open items:', ...user.describeOpenItems()];
    error.message += `\n\n${lines.join('\n')}`;
    throw error;
  }
}
