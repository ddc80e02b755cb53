import { createInvalidUrlError } from './invalid-url-error.ts';

const NEXTCLOUD_PAGE_PATTERN =
  /^(.*?)(?:\/index\.php)?\/apps\/calendar\/(?:p|embed|public)\/([\w-]+)(?:\/|$)/;
const NEXTCLOUD_TOKEN_LIST_PATTERN = /^\w{16}(?:-\w{16})+$/;
const OUTLOOK_PAGE_PATTERN =
  /^\/(?:owa\/+calendar|calendar(?:\/\d+)?\/published)\/(.+)\/(?:(reachcalendar)|calendar|index)\.html$/i;
const GOOGLE_HOST_PATTERN = /^(?:calendar\.|www\.)?google\.com$/;
const GOOGLE_PAGE_PATTERN =
  /^\/calendar(?:\/[ub]\/\d+)?(?:\/(?:embed|htmlembed|newembed|render|r)(?:\/.*)?|\/)?$/;
const GOOGLE_PUBLIC_FEED_PATTERN = /^\/calendar\/ical\/[^/]+\/public\//;

/**
 * Returns the feed URL for the URL of a calendar's web page, and undefined for any other URL. Nextcloud and Exchange
 * are self-hosted, so they are recognized by path, and keep `origin`.
 */
export function deriveFeedUrl(origin: string, pageUrl: URL): string | undefined {
  if (GOOGLE_HOST_PATTERN.test(pageUrl.hostname)) return deriveGoogleFeedUrl(pageUrl);
  const path = deriveNextcloudFeedPath(pageUrl) ?? deriveOutlookFeedPath(pageUrl);
  return path && origin + path;
}

/** Google serves such a URL only while the calendar is public. */
export function isGooglePublicFeed({ hostname, pathname }: URL): boolean {
  return GOOGLE_HOST_PATTERN.test(hostname) && GOOGLE_PUBLIC_FEED_PATTERN.test(pathname);
}

function deriveNextcloudFeedPath({ pathname }: URL): string | undefined {
  const [, basePath, token] = NEXTCLOUD_PAGE_PATTERN.exec(pathname) ?? [];
  if (!token) return undefined;
  if (NEXTCLOUD_TOKEN_LIST_PATTERN.test(token)) throw createMultipleCalendarsError(token.split('-').length);
  return `${basePath}/remote.php/dav/public-calendars/${token}?export`;
}

function deriveOutlookFeedPath({ pathname }: URL): string | undefined {
  const [, calendarPath, fileName = 'calendar'] = OUTLOOK_PAGE_PATTERN.exec(pathname) ?? [];
  return calendarPath && `/owa/calendar/${calendarPath}/${fileName}.ics`;
}

function deriveGoogleFeedUrl({ pathname, search }: URL): string | undefined {
  if (!GOOGLE_PAGE_PATTERN.test(pathname)) return undefined;
  // A link copied from an iframe's HTML contains &amp;, and a + belongs to an address or to base64.
  const query = new URLSearchParams(search.replaceAll('&amp;', '&').replaceAll('+', '%2B'));
  const sources = new Set([...query.getAll('src'), ...query.getAll('cid')].map(decodeGoogleSource));
  if (sources.size > 1) throw createMultipleCalendarsError(sources.size);
  const [source = ''] = sources;
  // A "subscribe in Google Calendar" link wraps the URL of another host's feed.
  if (source.includes('://')) return source;
  if (!/^[!-~]+@[\w.-]+$/.test(source))
    throw createInvalidUrlError(
      'This Google Calendar page identifies no calendar. Use "Secret address in iCal format" from the calendar\'s settings.',
    );
  return `https://calendar.google.com/calendar/ical/${encodeURIComponent(source)}/public/basic.ics`;
}

/** `source` is a calendar ID or a URL, either as text or in base64. */
function decodeGoogleSource(source: string): string {
  return /[@:]/.test(source) ? source : Buffer.from(source, 'base64').toString();
}

function createMultipleCalendarsError(calendarCount: number): Error {
  return createInvalidUrlError(
    `This page shows ${calendarCount} calendars. Add the link of each one separately.`,
  );
}
