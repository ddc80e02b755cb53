import ICAL from 'ical.js';
import { expect, test } from 'vitest';
import { createGoogleFeed, createLargeFeed, createOutlookFeed } from '../src/index.ts';

const parseEvents = (feed) => new ICAL.Component(ICAL.parse(String(feed))).getAllSubcomponents('vevent');
const getPropertyValues = (events, name) => events.map((event) => event.getFirstPropertyValue(name));

test.each([createGoogleFeed, createOutlookFeed])(
  'ical.js parses the output of feed builder %#',
  (createFeed) => {
    const summary = 'Ünïcödé 🗓, with; marks\\ and\nlines '.repeat(6).trim();
    const feed = createFeed([{ uid: 'a', start: '2026-07-01T09:00', summary }]);
    const event = new ICAL.Event(parseEvents(feed)[0]);
    expect(event.summary).toBe(summary);
    expect(event.endDate.toJSDate()).toEqual(new Date('2026-07-01T08:00Z'));
    expect(Math.max(...feed.split('\r\n').map((line) => Buffer.byteLength(line)))).toBe(75);
  },
);

test('a large feed has the default size and ratios, and depends only on its options', () => {
  const feed = createLargeFeed({ seriesCount: 2000 });
  const events = parseEvents(feed);
  expect(new Set(getPropertyValues(events, 'uid')).size).toBe(2000);
  expect(feed.length / 2000 / 640).toBeCloseTo(1, 1);
  expect(getPropertyValues(events, 'rrule').filter(Boolean).length / 2000).toBeCloseTo(0.1, 1);
  for (const name of ['exdate', 'recurrence-id', 'attendee'])
    expect(getPropertyValues(events, name).some(Boolean)).toBe(true);
  expect(feed.equals(createLargeFeed({ seriesCount: 2000 }))).toBe(true);
  expect(feed.equals(createLargeFeed({ seriesCount: 2000, seed: 2 }))).toBe(false);
});

test('editedRatio changes exactly that fraction of the series', () => {
  const originalEvents = parseEvents(createLargeFeed({ seriesCount: 500 })).map(String);
  const editedEvents = parseEvents(createLargeFeed({ seriesCount: 500, editedRatio: 0.01 })).filter(
    (event, index) => String(event) !== originalEvents[index],
  );
  expect(new Set(getPropertyValues(editedEvents, 'uid')).size).toBe(5);
});
