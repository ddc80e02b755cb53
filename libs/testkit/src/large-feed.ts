import { type FeedEvent, type FeedOptions, type FeedZone, generateFeedParts } from './feeds.ts';
import { createSeededRandom, type Random } from './seeded-random.ts';

export interface LargeFeedOptions extends Pick<FeedOptions, 'provider' | 'name' | 'dtstamp'> {
  /** The number of series, which is the unit that a sync counts. Overrides are additional VEVENTs. */
  seriesCount: number;
  seed?: number;
  /** The fraction of series that have an RRULE. Defaults to 0.1. */
  recurringRatio?: number;
  /** Changes only the summary of `Math.floor(seriesCount * editedRatio)` evenly spaced series. */
  editedRatio?: number;
  /** Included in each edited summary, so that the same series can be edited repeatedly. */
  revision?: number;
  /** The approximate mean description length. Defaults to 75, or to 2,000 if `provider` is 'outlook'. */
  descriptionBytes?: number;
  /** Events start within three years after 1 January of this year. Defaults to 2025. */
  firstYear?: number;
}

const DAY_MS = 86_400_000;
const CHUNK_LENGTH = 65_536;
const OTHER_ZONES: FeedZone[] = ['Europe/London', 'America/New_York'];
const WEEKDAYS = ['SU', 'MO', 'TU', 'WE', 'TH', 'FR', 'SA'];
const TAGS = ['[Acme][Site] ', '[Acme][App] ', '[Globex][Audit] ', '[Initech] ', ''];
const TOPICS = ['Planning', 'Design review', 'Stand-up', 'Workshop', 'Release', 'Budget', 'Café catch-up'];
const LOCATIONS = ['', 'Room 4, second floor', 'https://meet.example.com/weekly', 'Zürich office'];
const ROLES = ['product', 'design', 'finance', 'support', 'sales', 'legal', 'ops'];
const DOMAINS = ['example.com', 'acme.example', 'globex.example'];
const WORDS = 'agenda notes, review the draft and agree on next steps; budget scope risks dates.\n'.split(
  ' ',
);

/** Returns a realistic feed that depends only on `options`. A lower `seriesCount` yields a prefix of its events. */
export function createLargeFeed(options: LargeFeedOptions): Buffer {
  return Buffer.concat([...generateLargeFeedChunks(options)]);
}

/** Yields the bytes of `createLargeFeed` lazily, in constant memory. */
export function* generateLargeFeedChunks(options: LargeFeedOptions): Generator<Buffer> {
  let bufferedText = '';
  for (const part of generateFeedParts(generateLargeFeedEvents(options), {
    ...options,
    otherZones: OTHER_ZONES,
  })) {
    bufferedText += part;
    if (bufferedText.length < CHUNK_LENGTH) continue;
    yield Buffer.from(bufferedText);
    bufferedText = '';
  }
  if (bufferedText) yield Buffer.from(bufferedText);
}

export function* generateLargeFeedEvents(options: LargeFeedOptions): Generator<FeedEvent> {
  const {
    seriesCount,
    seed = 1,
    recurringRatio = 0.1,
    editedRatio = 0,
    revision = 1,
    firstYear = 2025,
  } = options;
  for (let index = 0; index < seriesCount; index++) {
    const random = createSeededRandom(seed, index);
    const event = createEventDetails(random, `${seed}x${index}`, options);
    if (isIndexSelected(index, editedRatio)) event.summary += ` (edit ${revision})`;
    // Between 08:00 and 17:00, so that no DST transition skips or repeats the start time.
    const startMs = Date.UTC(firstYear, 0, 1 + random.nextInt(3 * 365), 8, 15 * random.nextInt(36));
    const durationMs = random.pickElement([15, 30, 30, 60, 60, 90, 120]) * 60_000;
    if (random.nextBoolean(recurringRatio))
      yield* generateRecurringSeries(random, event, startMs, durationMs);
    else yield createSingleEvent(random, event, startMs, durationMs, options.provider !== 'outlook');
  }
}

function isIndexSelected(index: number, ratio: number): boolean {
  return Math.floor((index + 1) * ratio) > Math.floor(index * ratio);
}

type EventDetails = Omit<FeedEvent, 'start'>;

function createEventDetails(
  random: Random,
  uidSuffix: string,
  { provider, descriptionBytes }: LargeFeedOptions,
): EventDetails {
  const isOutlook = provider === 'outlook';
  const generateHexToken = (): string =>
    random
      .nextInt(2 ** 32)
      .toString(16)
      .padStart(8, '0');
  const generateEmailAddress = (): string => `${random.pickElement(ROLES)}@${random.pickElement(DOMAINS)}`;
  const attendees = [
    ...new Set(Array.from({ length: random.pickElement([0, 0, 2, 2, 3]) }, generateEmailAddress)),
  ];
  const descriptionLength = random.nextInt(2 * (descriptionBytes ?? (isOutlook ? 2000 : 75)));
  let description = '';
  while (description.length < descriptionLength) description += `${random.pickElement(WORDS)} `;
  return {
    uid: isOutlook
      ? `040000008200E00074C5B7101A82E008${generateHexToken().repeat(9)}${uidSuffix}`
      : `${generateHexToken()}${generateHexToken()}${uidSuffix}@google.com`,
    summary: random.pickElement(TAGS) + random.pickElement(TOPICS),
    description: description.trim(),
    location: random.pickElement(LOCATIONS),
    zone: random.nextBoolean(0.2) ? random.pickElement(OTHER_ZONES) : undefined,
    organizer: attendees[0],
    attendees,
  };
}

const formatWallTime = (timeMs: number): string => new Date(timeMs).toISOString().slice(0, 16);

function createSingleEvent(
  random: Random,
  event: EventDetails,
  startMs: number,
  durationMs: number,
  isUtcPreferred: boolean,
): FeedEvent {
  if (random.nextBoolean(0.05))
    return { ...event, start: formatWallTime(startMs).slice(0, 10), transparent: true };
  const suffix = isUtcPreferred && !event.zone ? 'Z' : '';
  return {
    ...event,
    start: formatWallTime(startMs) + suffix,
    end: formatWallTime(startMs + durationMs) + suffix,
  };
}

function* generateRecurringSeries(
  random: Random,
  event: EventDetails,
  startMs: number,
  durationMs: number,
): Generator<FeedEvent> {
  const date = new Date(startMs);
  const weekday = WEEKDAYS[date.getUTCDay()];
  const weekdayOrdinal = date.getUTCDate() > 28 ? -1 : Math.ceil(date.getUTCDate() / 7);
  const until = `${formatWallTime(startMs + (90 + random.nextInt(365)) * DAY_MS)
    .slice(0, 10)
    .replaceAll('-', '')}T235959Z`;
  const { rrule, intervalDays } = random.pickElement([
    { rrule: `FREQ=WEEKLY;BYDAY=${weekday}`, intervalDays: 7 },
    { rrule: `FREQ=WEEKLY;UNTIL=${until};BYDAY=${weekday}`, intervalDays: 7 },
    { rrule: `FREQ=WEEKLY;COUNT=${10 + random.nextInt(40)};BYDAY=${weekday}`, intervalDays: 7 },
    { rrule: `FREQ=WEEKLY;WKST=MO;INTERVAL=2;BYDAY=${weekday}`, intervalDays: 14 },
    { rrule: `FREQ=DAILY;COUNT=${10 + random.nextInt(20)}`, intervalDays: 1 },
    { rrule: `FREQ=MONTHLY;BYDAY=${weekdayOrdinal}${weekday}`, intervalDays: 0 },
  ]);
  const getOccurrenceStartMs = (index: number): number => startMs + index * intervalDays * DAY_MS;
  const exdates =
    intervalDays && random.nextBoolean(0.5)
      ? [formatWallTime(getOccurrenceStartMs(2)), formatWallTime(getOccurrenceStartMs(5))]
      : [];
  yield {
    ...event,
    start: formatWallTime(startMs),
    end: formatWallTime(startMs + durationMs),
    rrule,
    exdates,
  };
  if (intervalDays && random.nextBoolean(0.4)) {
    const overrideStartMs = getOccurrenceStartMs(3) + 2 * 3_600_000;
    yield {
      ...event,
      recurrenceId: formatWallTime(getOccurrenceStartMs(3)),
      start: formatWallTime(overrideStartMs),
      end: formatWallTime(overrideStartMs + durationMs),
    };
  }
}
