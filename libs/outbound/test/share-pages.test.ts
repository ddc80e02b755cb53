import { expect, test } from 'vitest';
import { parseFeedUrl, parseStoredFeedUrl } from '../src/address.ts';
import { createHttpStatusError } from '../src/error-mapping.ts';

const TOKEN = 'Hq7mWz3KpT9dRx2B';
const NEXTCLOUD_FEED_PATH = `/remote.php/dav/public-calendars/${TOKEN}?export`;
const GOOGLE = 'https://calendar.google.com/calendar';
const GOOGLE_ID = 'team_7@group.calendar.google.com';
const GOOGLE_FEED = `${GOOGLE}/ical/team_7%40group.calendar.google.com/public/basic.ics`;
const OUTLOOK = 'https://outlook.office365.com';
const OUTLOOK_FEED = `${OUTLOOK}/owa/calendar/5f1c@example.com/9e2d/calendar.ics`;
const toBase64 = (text) => Buffer.from(text).toString('base64url');

test.each([
  [`https://example.com/apps/calendar/p/${TOKEN}`, `https://example.com${NEXTCLOUD_FEED_PATH}`],
  [`webcal://example.com/apps/calendar/embed/${TOKEN}/`, `webcal://example.com${NEXTCLOUD_FEED_PATH}`],
  [
    `http://example.com:81/cloud/index.php/apps/calendar/p/${TOKEN}/dayGridMonth/now?a=b#c`,
    `http://example.com:81/cloud${NEXTCLOUD_FEED_PATH}`,
  ],
  [`${GOOGLE}/embed?src=${encodeURIComponent(GOOGLE_ID)}&ctz=Europe%2FOslo`, GOOGLE_FEED],
  [`${GOOGLE}/u/0/embed?height=600&amp;src=${toBase64(GOOGLE_ID)}&amp;color=%23039BE5`, GOOGLE_FEED],
  [`${GOOGLE}/embed?src=${GOOGLE_ID}&src=${toBase64(GOOGLE_ID)}`, GOOGLE_FEED],
  [`${GOOGLE}/u/1?cid=${toBase64(GOOGLE_ID)}`, GOOGLE_FEED],
  [`${GOOGLE}?cid=${btoa(GOOGLE_ID)}`, GOOGLE_FEED],
  [`${GOOGLE}/u/0/r/week?cid=${GOOGLE_ID}`, GOOGLE_FEED],
  [`http://www.google.com/calendar/render?cid=${GOOGLE_ID}`, GOOGLE_FEED],
  [`${GOOGLE}/embed?src=a+b@example.com`, `${GOOGLE}/ical/a%2Bb%40example.com/public/basic.ics`],
  [
    `${GOOGLE}/embed?src=en.danish%23holiday%40group.v.calendar.google.com`,
    `${GOOGLE}/ical/en.danish%23holiday%40group.v.calendar.google.com/public/basic.ics`,
  ],
  [`${GOOGLE}/r?cid=${encodeURIComponent('webcal://example.com/a?k=%2F')}`, 'webcal://example.com/a?k=%2F'],
  [`${OUTLOOK}/owa/calendar/5f1c@example.com/9e2d/calendar.html`, OUTLOOK_FEED],
  [`${OUTLOOK}/calendar/published/5f1c@example.com/9e2d/calendar.html?view=week`, OUTLOOK_FEED],
  [
    'https://outlook.live.com/owa/calendar/0-0/8d0b/cid-27D6/index.html',
    'https://outlook.live.com/owa/calendar/0-0/8d0b/cid-27D6/calendar.ics',
  ],
  [
    'https://mail.example.com/owa/calendar/5f1c@example.com/S-1-8/reachcalendar.html',
    'https://mail.example.com/owa/calendar/5f1c@example.com/S-1-8/reachcalendar.ics',
  ],
])('the page %s is replaced with its feed', (pageUrl, feedUrl) => {
  expect(parseFeedUrl(pageUrl).url).toBe(feedUrl);
  expect(parseFeedUrl(pageUrl)).toEqual(parseFeedUrl(feedUrl));
});

test.each([
  `${GOOGLE}/ical/a%40example.com/private-0123/basic.ics?src=b@example.com`,
  'https://example.com/calendar/embed?src=a@example.com',
  'https://calendar.google.com.example.com/calendar/embed?src=a@example.com',
  'https://example.com/calendar.html',
  'https://example.com/apps/calendar/p/feed.ics',
  `https://example.com/feed?from=/apps/calendar/p/${TOKEN}`,
])('%s is unchanged', (url) => expect(parseFeedUrl(url).url).toBe(url));

test.each([
  [`${GOOGLE}/embed?src=secret@example.com&src=${toBase64(GOOGLE_ID)}`, 'shows 2 calendars'],
  [`https://example.com/apps/calendar/p/${TOKEN}-secret0123456789`, 'shows 2 calendars'],
  [`${GOOGLE}/u/0/r/month`, 'Secret address in iCal format'],
  [`${GOOGLE}?cid=secret`, 'Secret address in iCal format'],
  [`${GOOGLE}?cid=ftp://example.com/secret`, 'must start with https://'],
  [`${GOOGLE}?cid=https://${'a'.repeat(64)}.example/secret`, 'a label of 64 characters'],
])('%s is rejected as input, and accepted if it is already stored', (url, message) => {
  expect(() => parseFeedUrl(url)).toThrow(message);
  expect(() => parseFeedUrl(url)).toThrow(
    expect.objectContaining({ code: 'invalid_url', message: expect.not.stringContaining('secret') }),
  );
  expect(parseStoredFeedUrl(url).url).toBe(url);
});

test("a page's credentials apply only to a feed on the same origin", () => {
  const auth = { username: 'ann', password: 'pw' };
  expect(parseFeedUrl(`https://ann:pw@example.com/apps/calendar/p/${TOKEN}`).auth).toEqual(auth);
  const wrappedUrl = 'https://ann:pw@calendar.google.com/calendar/r?cid=https://example.com/a';
  expect(parseFeedUrl(wrappedUrl).auth).toBeUndefined();
});

test("a 404 for Google's public address recommends the secret address", () => {
  const getMessage = (url) => createHttpStatusError(404, new URL(url), 'none').message;
  expect(getMessage(GOOGLE_FEED)).toContain('The calendar is not public');
  expect(getMessage(GOOGLE_FEED.replace('public', 'private-0123'))).toContain('its link reset');
});
