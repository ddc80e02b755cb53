import { createGoogleFeed, createOutlookFeed, type FeedEvent } from '@calbus/testkit';
import {
  type EventFields,
  formatSummary,
  getInstanceFields,
  TIME_ZONE,
  type TrueEvent,
  type TrueOccurrence,
  toWallTime,
} from './true-calendar.ts';

export type Provider = 'google' | 'outlook' | 'icloud';

export const formatUtcTime = (time: Temporal.PlainDateTime): string =>
  time.toZonedDateTime(TIME_ZONE).toInstant().toString().replace(/[-:]/g, '');

function toFeedFields(fields: EventFields) {
  const start = toWallTime(fields);
  const end = start.add({ minutes: fields.minutes });
  return { start: start.toString(), end: end.toString(), summary: formatSummary(fields) };
}

function toFeedEvent({ fields, status }: TrueOccurrence, uid: string, provider: Provider): FeedEvent {
  const feedEvent = { uid, ...toFeedFields(fields) };
  if (status !== 'cancelled') return feedEvent;
  return provider === 'outlook'
    ? { ...feedEvent, summary: `Canceled: ${feedEvent.summary}` }
    : { ...feedEvent, status: 'CANCELLED' };
}

function formatRule({ fields, occurrences }: TrueEvent, provider: Provider): string {
  const lastStart = toWallTime(getInstanceFields(fields, occurrences.length - 1));
  const weekday = ['MO', 'TU', 'WE', 'TH', 'FR', 'SA', 'SU'][lastStart.dayOfWeek - 1];
  return {
    google: `FREQ=WEEKLY;UNTIL=${formatUtcTime(lastStart.withPlainTime('23:59:59'))};BYDAY=${weekday}`,
    outlook: `FREQ=WEEKLY;UNTIL=${formatUtcTime(lastStart)};INTERVAL=1;BYDAY=${weekday};WKST=MO`,
    icloud: `FREQ=WEEKLY;COUNT=${occurrences.length}`,
  }[provider];
}

function toFeedEvents(event: TrueEvent, provider: Provider, uidPrefix: string): FeedEvent[] {
  const uid = uidPrefix + event.uid;
  if (!event.isRecurring) return [toFeedEvent(event.occurrences[0], uid, provider)];
  const exdates: string[] = [];
  const overrides: FeedEvent[] = [];
  for (const [index, occurrence] of event.occurrences.entries()) {
    const recurrenceId = toWallTime(getInstanceFields(event.fields, index)).toString();
    if (occurrence.status === 'deleted') exdates.push(recurrenceId);
    else if (occurrence.isOverride)
      overrides.push({ ...toFeedEvent(occurrence, uid, provider), recurrenceId });
  }
  const extraLines =
    provider === 'icloud' && event.splitFromUid
      ? [`RELATED-TO;RELTYPE=X-CALENDARSERVER-RECURRENCE-SET:${uidPrefix}${event.splitFromUid}`]
      : [];
  const rrule = formatRule(event, provider);
  return [{ uid, ...toFeedFields(event.fields), rrule, exdates, extraLines }, ...overrides];
}

/** A different `uidPrefix` in each call regenerates every UID. */
export function formatFeed(events: TrueEvent[], provider: Provider, uidPrefix: string): string {
  const feedEvents = events.flatMap((event) => toFeedEvents(event, provider, uidPrefix));
  if (provider === 'outlook') return createOutlookFeed(feedEvents, { zone: TIME_ZONE });
  const feed = createGoogleFeed(feedEvents, { zone: TIME_ZONE });
  if (provider === 'google') return feed;
  return feed.replace(/^PRODID:.*/m, 'PRODID:-//caldav.icloud.com//CALDAVJ 2514B607//EN');
}
