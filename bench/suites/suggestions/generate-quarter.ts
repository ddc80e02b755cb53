import { createOutlookFeed, createSeededRandom, type FeedEvent, type Random } from '@calbus/testkit';
import { addDays } from '@calbus/timesheet';
import { type Company, type Language, LOCALES, type Locale } from './locales.ts';
import type { Quarter } from './quarter.ts';

/** Each number is the probability that one of a client's entries has the property. */
interface Habit {
  isMeeting: number;
  /** The title of solo work names the client. That of a meeting does so half as often. */
  isNamed: number;
  /** A name is set apart, as in "Acme: review". */
  isLabelled: number;
  hasTicket?: number;
  isAbbreviated?: number;
  /** The contacts of two of the clients use a mail provider. */
  hasFreemailContacts?: boolean;
  container?: 'client category' | 'activity category' | 'client calendar';
}

export const HABITS = {
  invitations: { isMeeting: 0.65, isNamed: 0.8, isLabelled: 0.5 },
  'solo labels': { isMeeting: 0, isNamed: 0.9, isLabelled: 0.95 },
  'solo sentences': { isMeeting: 0.05, isNamed: 0.9, isLabelled: 0 },
  tickets: { isMeeting: 0.35, isNamed: 0.3, isLabelled: 0.7, hasTicket: 0.7, container: 'activity category' },
  categories: { isMeeting: 0.3, isNamed: 0.15, isLabelled: 0.5, container: 'client category' },
  calendars: { isMeeting: 0.2, isNamed: 0.05, isLabelled: 0.5, container: 'client calendar' },
  abbreviations: { isMeeting: 0.4, isNamed: 0.85, isLabelled: 0.6, isAbbreviated: 0.8 },
  freemail: { isMeeting: 0.5, isNamed: 0.8, isLabelled: 0.7, hasFreemailContacts: true },
} satisfies Record<string, Habit>;

export interface QuarterOptions {
  habit: keyof typeof HABITS;
  language: Language;
  seed: number;
  /** A quarter has 13. */
  weekCount?: number;
  /** Multiplies the events of each day. */
  density?: number;
}

const FIRST_MONDAY = '2026-01-05';
const OWN_ADDRESS = 'me@solo-consulting.example';
const VENDOR_ADDRESS = 'dev@subcontractor.example';
const ROOM_AND_BOT_ADDRESSES = [
  'c_1@resource.calendar.google.com',
  'fred@fireflies.ai',
  'room2@coworking.example',
];
/** Each element is a client's index, so the clients have 40%, 30%, 20% and 10% of the work. */
const CLIENT_WEIGHTS = [0, 0, 0, 0, 1, 1, 1, 2, 2, 3];

interface PlannedEvent {
  summary: string;
  client?: Company;
  guests?: string[];
  isPersonal?: boolean;
}

function shuffleItems<Item>(items: Item[], random: Random): Item[] {
  const remaining = [...items];
  return items.flatMap(() => remaining.splice(random.nextInt(remaining.length), 1));
}

const fillPattern = (pattern: string, values: Record<string, string>): string =>
  pattern.replace(/[ANT]/g, (letter) => values[letter] ?? letter);

/** Plans the events of one consultant, who has four clients and a subcontractor. */
class EventPlanner {
  readonly clients: Company[];
  readonly #locale: Locale;
  readonly #habit: Habit;
  readonly #random: Random;
  readonly #labelPattern: string;

  constructor(locale: Locale, habit: Habit, random: Random) {
    this.#locale = locale;
    this.#habit = habit;
    this.#random = random;
    this.clients = shuffleItems(locale.companies, random).slice(0, 4);
    this.#labelPattern = random.pickElement(locale.labelPatterns);
  }

  planStandup(client: Company): PlannedEvent {
    return { summary: this.#locale.meetings[0] ?? '', client, guests: this.#pickContacts(client) };
  }

  planWorkingTime(): PlannedEvent {
    const random = this.#random;
    const { errands, internal, internalLabel } = this.#locale;
    const percentile = random.nextInt(100);
    if (percentile < 8) return { summary: random.pickElement(errands), isPersonal: true };
    if (percentile < 20) {
      const task = random.pickElement(internal);
      const isLabelled = random.nextBoolean(this.#habit.isLabelled);
      const guests = random.nextBoolean(0.1)
        ? [random.pickElement([VENDOR_ADDRESS, 'tax@accountant.example'])]
        : undefined;
      return {
        summary: isLabelled ? fillPattern(this.#labelPattern, { N: internalLabel, T: task }) : task,
        guests,
      };
    }
    const client = this.clients[random.pickElement(CLIENT_WEIGHTS)] as Company;
    return (percentile < 24 && this.#planAmbiguousEvent(client)) || this.#planClientWork(client);
  }

  planLeisure(): PlannedEvent {
    const { personal, freemailDomain } = this.#locale;
    const guests = this.#random.nextBoolean(0.2) ? [`friend@${freemailDomain}`] : undefined;
    return { summary: this.#random.pickElement(personal), guests, isPersonal: true };
  }

  #planClientWork(client: Company): PlannedEvent {
    const random = this.#random;
    const { isMeeting, isNamed, hasTicket = 0 } = this.#habit;
    const { meetings, activities, topics, taskPattern } = this.#locale;
    const task = fillPattern(taskPattern, {
      A: random.pickElement(activities),
      T: random.pickElement(topics),
    });
    const guests = random.nextBoolean(isMeeting) ? this.#pickContacts(client) : undefined;
    const subject = guests && random.nextBoolean(0.7) ? random.pickElement(meetings) : task;
    // The smallest client has no issue tracker.
    if (subject === task && client !== this.clients[3] && random.nextBoolean(hasTicket))
      return { summary: `${client.abbreviation}-${100 + random.nextInt(900)} ${task}`, client, guests };
    const summary = random.nextBoolean(guests ? isNamed / 2 : isNamed)
      ? this.#addName(client, subject)
      : subject;
    return { summary, client, guests };
  }

  /** Returns a joint meeting, a meeting about another client, or a title with a client's name as an ordinary word. */
  #planAmbiguousEvent(client: Company): PlannedEvent | undefined {
    const random = this.#random;
    const { jointMeeting, referenceMeeting } = this.#locale;
    const other = random.pickElement(this.clients.filter((candidate) => candidate !== client));
    const { homonyms } = this.clients.find((candidate) => candidate.homonyms) ?? {};
    const guests = this.#pickContacts(client);
    const kind = random.nextInt(4);
    if (kind === 0 && homonyms) return { summary: random.pickElement(homonyms.personal), isPersonal: true };
    if (kind === 1 && homonyms && !client.homonyms)
      return { summary: random.pickElement(homonyms.work), client };
    if (!random.nextBoolean(2 * this.#habit.isMeeting)) return undefined;
    if (kind === 2)
      return { summary: jointMeeting, client, guests: [...guests, ...this.#pickContacts(other)] };
    return { summary: fillPattern(referenceMeeting, { N: other.name }), client, guests };
  }

  #addName({ name, abbreviation }: Company, subject: string): string {
    const random = this.#random;
    const { isLabelled, isAbbreviated = 0 } = this.#habit;
    const pattern = random.nextBoolean(isLabelled)
      ? this.#labelPattern
      : random.pickElement(this.#locale.sentencePatterns);
    return fillPattern(pattern, { N: random.nextBoolean(isAbbreviated) ? abbreviation : name, T: subject });
  }

  #pickContacts(client: Company): string[] {
    const random = this.#random;
    const clientIndex = this.clients.indexOf(client);
    const isFreemail = this.#habit.hasFreemailContacts && clientIndex % 2 === 1;
    const host = isFreemail
      ? this.#locale.freemailDomain
      : random.pickElement(['', '', 'eu.']) + client.domain;
    const contacts = [`contact${clientIndex}${random.nextInt(3)}@${host}`];
    if (clientIndex < 3 && random.nextBoolean(0.15)) contacts.push(VENDOR_ADDRESS);
    if (random.nextBoolean(0.15)) contacts.push(random.pickElement(ROOM_AND_BOT_ADDRESSES));
    return contacts;
  }
}

/** Returns about 330 entries in 13 weeks. The settings are empty, and no feed names its owner. */
export function generateQuarter({
  habit: habitName,
  language,
  seed,
  weekCount = 13,
  density = 1,
}: QuarterOptions): Quarter {
  const random = createSeededRandom(
    seed,
    Object.keys(HABITS).indexOf(habitName),
    Object.keys(LOCALES).indexOf(language),
  );
  const [habit, locale]: [Habit, Locale] = [HABITS[habitName], LOCALES[language]];
  const planner = new EventPlanner(locale, habit, random);
  const eventsByCalendar = new Map<string, FeedEvent[]>();
  const clientsByUid: Quarter['clientsByUid'] = {};
  let eventCount = 0;

  function addEvent(
    { summary, client, guests, isPersonal }: PlannedEvent,
    date: string,
    hour: number,
    rrule?: string,
  ) {
    const uid = `event-${eventCount++}`;
    const formatTime = (minutes: number): string =>
      new Date(Date.parse(date) + hour * 3_600_000 + minutes * 60_000).toISOString().slice(0, 16);
    const groupName = client?.name ?? (isPersonal ? locale.personalLabel : locale.internalLabel);
    const activityName = guests ? locale.meetingCategory : locale.soloCategory;
    const category = habit.container === 'client category' ? groupName : activityName;
    const hasCategory = habit.container?.endsWith('category') && random.nextBoolean(0.9);
    const participants = guests && shuffleItems([OWN_ADDRESS, ...guests], random);
    clientsByUid[uid] = client?.name ?? null;
    eventsByCalendar.getOrInsert(habit.container === 'client calendar' ? groupName : 'Main', []).push({
      uid,
      summary,
      start: formatTime(0),
      end: formatTime(random.pickElement(guests ? [30, 45, 60] : [60, 90, 120, 150])),
      rrule,
      categories: hasCategory ? [category] : undefined,
      organizer: participants?.[0],
      attendees: participants?.slice(1),
    });
  }

  if (habit.isMeeting >= 0.2)
    for (const [index, client] of planner.clients.slice(0, 3).entries())
      addEvent(planner.planStandup(client), addDays(FIRST_MONDAY, index), 8.5, 'FREQ=WEEKLY');
  for (let dayIndex = 0; dayIndex < weekCount * 7 * density; dayIndex++) {
    const date = addDays(FIRST_MONDAY, dayIndex % (weekCount * 7));
    const isWeekend = dayIndex % 7 > 4;
    for (const hour of isWeekend ? [] : [9.5, 11, 13, 14.5, 16])
      if (random.nextBoolean(0.82)) addEvent(planner.planWorkingTime(), date, hour);
    if (random.nextBoolean(0.35)) addEvent(planner.planLeisure(), date, isWeekend ? 11 : 19);
  }
  const feeds = [...eventsByCalendar].map(([name, events]) => [name, createOutlookFeed(events, { name })]);
  return {
    from: FIRST_MONDAY,
    to: addDays(FIRST_MONDAY, weekCount * 7),
    feeds: Object.fromEntries(feeds),
    clientsByUid,
  };
}
