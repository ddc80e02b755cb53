import ICAL from 'ical.js';

export interface TimeWindow {
  from: string;
  to: string;
}

/** The window of occurrences that the baseline stores for every feed. */
export const STORED_WINDOW: TimeWindow = { from: '2025-01-01T00:00:00Z', to: '2028-01-01T00:00:00Z' };

export interface BaselineOccurrence {
  uid: string;
  start: Date;
  end: Date;
  allDay: boolean;
  summary: string | null;
  description: string | null;
  location: string | null;
  organizer: string | null;
  attendees: string[];
}

const toDate = (time: ICAL.Time): Date =>
  time.isDate ? new Date(Date.UTC(time.year, time.month - 1, time.day)) : time.toJSDate();

function getEventDetails(event: ICAL.Event): Omit<BaselineOccurrence, 'start' | 'end' | 'allDay'> {
  const { uid, summary, description, location, organizer } = event;
  const attendees = event.attendees.map((attendee) => String(attendee.getFirstValue()));
  return { uid, summary, description, location, organizer, attendees };
}

/** Expands `text` with ical.js efficiently: overrides are grouped by UID, and each event's fields are read once. */
export function expandWithIcalJs(text: string, window: TimeWindow): BaselineOccurrence[] {
  const [from, to] = [new Date(window.from), new Date(window.to)];
  const masters: ICAL.Component[] = [];
  const overridesByUid = new Map<unknown, ICAL.Component[]>();
  for (const component of new ICAL.Component(ICAL.parse(text)).getAllSubcomponents('vevent')) {
    const uid = component.getFirstPropertyValue('uid');
    if (component.hasProperty('recurrence-id'))
      overridesByUid.set(uid, [...(overridesByUid.get(uid) ?? []), component]);
    else masters.push(component);
  }

  const occurrences: BaselineOccurrence[] = [];
  for (const component of masters) {
    const exceptions = overridesByUid.get(component.getFirstPropertyValue('uid')) ?? [];
    const event = new ICAL.Event(component, { exceptions });
    const details = getEventDetails(event);
    const addOccurrence = (item: ICAL.Event, startDate: ICAL.Time, endDate: ICAL.Time): void => {
      const [start, end] = [toDate(startDate), toDate(endDate)];
      if (start >= to || end <= from) return;
      occurrences.push({
        ...(item === event ? details : getEventDetails(item)),
        start,
        end,
        allDay: startDate.isDate,
      });
    };
    if (!event.isRecurring()) {
      addOccurrence(event, event.startDate, event.endDate);
      continue;
    }
    const startIterator = event.iterator();
    for (let start = startIterator.next(); start && toDate(start) < to; start = startIterator.next()) {
      const { item, startDate, endDate } = event.getOccurrenceDetails(start);
      addOccurrence(item, startDate, endDate);
    }
  }
  return occurrences;
}
