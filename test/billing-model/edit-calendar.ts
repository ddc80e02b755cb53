import type { Random } from '@calbus/testkit';
import { AmbiguousEditFilter } from './ambiguous-edits.ts';
import { CalendarEditor } from './calendar-editor.ts';
import type { Provider } from './format-feed.ts';
import { DAY_COUNT, MONTHS, type TrueCalendar } from './true-calendar.ts';

/** For each initial event, whether it recurs. */
const INITIAL_EVENTS = [true, true, false, false, false, false, false];
const MAX_WINDOW_START_DAY = DAY_COUNT - 30;

export interface FeedMode {
  isRolling?: boolean;
  regeneratesUids?: boolean;
  hasGlitches?: boolean;
}

export interface FeedOptions extends FeedMode {
  provider: Provider;
}

export function addInitialEvents(
  calendar: TrueCalendar,
  { provider }: FeedOptions,
  random: Random,
): string[] {
  const editor = new CalendarEditor(calendar, provider, new AmbiguousEditFilter(calendar, false), random);
  return INITIAL_EVENTS.flatMap((isRecurring) => editor.addEvent(isRecurring) ?? []);
}

function tryAdvanceWindow(calendar: TrueCalendar, random: Random): string | undefined {
  const day = calendar.windowStartDay + 1 + random.nextInt(12);
  const remainingEvents = calendar.events.filter(({ occurrences }) => occurrences.at(-1).fields.day >= day);
  if (day > MAX_WINDOW_START_DAY || remainingEvents.length < 3) return undefined;
  calendar.advanceWindow(day);
  return `window starts on ${Temporal.PlainDate.from(MONTHS[0].from).add({ days: day })}`;
}

/** Changes the true calendar as it may change between two fetches, and returns the descriptions of the changes. */
export function editCalendar(calendar: TrueCalendar, options: FeedOptions, random: Random): string[] {
  const filter = new AmbiguousEditFilter(calendar, options.regeneratesUids ?? false);
  const editor = new CalendarEditor(calendar, options.provider, filter, random);
  for (const event of calendar.listServedEvents()) event.isTrimmed = false;
  const returningEvent = calendar.omittedEvent;
  const descriptions = [returningEvent && `${returningEvent.uid} returns`];
  if (options.isRolling && random.nextBoolean(0.5)) descriptions.push(tryAdvanceWindow(calendar, random));

  // An event is edited at most once between two fetches, and an omitted one is not edited.
  const uneditedEvents = new Set(calendar.events);
  const isReturningEventInWindow = uneditedEvents.delete(returningEvent);
  function takeEvent() {
    const event = random.pickElement([...uneditedEvents.difference(filter.pinnedEvents)]);
    uneditedEvents.delete(event);
    return event;
  }

  calendar.omittedEvent = options.hasGlitches && random.nextBoolean(0.4) ? takeEvent() : undefined;
  if (calendar.omittedEvent) descriptions.push(`${calendar.omittedEvent.uid} is omitted`);
  if (isReturningEventInWindow && random.nextBoolean(0.6))
    descriptions.push(editor.editEvent(returningEvent));
  calendar.lastRestoredEvent = undefined;
  for (let editCount = random.pickElement([1, 1, 2]); editCount > 0; editCount--) {
    const event = random.nextBoolean(0.85) && takeEvent();
    descriptions.push(event ? editor.editEvent(event) : editor.addEvent(random.nextBoolean(0.4)));
  }
  return descriptions.filter((description) => description !== undefined);
}
