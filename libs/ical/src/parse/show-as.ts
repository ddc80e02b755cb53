import type { CalendarEvent } from '../event.ts';

/** The upper-case values of the vendor properties that state how an event affects its owner's time. */
export interface VendorAvailability {
  /** X-MICROSOFT-CDO-BUSYSTATUS. */
  busyStatus?: string;
  /** X-GOOGLE-EVENT-TYPE, which exporters of Google's API write. */
  eventType?: string;
}

/** Without an event type, these identify one: Google requires a working location to be public and transparent. */
function hasWorkingLocationProperties({
  transparent,
  class: eventClass,
  summary,
  uid,
  attendees,
}: CalendarEvent): boolean {
  return (
    transparent === true &&
    eventClass === 'PUBLIC' &&
    (summary === 'Home' || summary === 'Office') &&
    !attendees &&
    !!uid?.endsWith('@google.com')
  );
}

/** Sets `transparent` and `showAs`. An event is free if either TRANSP or the busy status says so. */
export function applyVendorAvailability(
  event: CalendarEvent,
  { busyStatus, eventType }: VendorAvailability,
): void {
  if (eventType ? eventType === 'WORKINGLOCATION' : hasWorkingLocationProperties(event)) {
    event.transparent = true;
    event.showAs = 'working_location';
  } else if (busyStatus === 'FREE' || busyStatus === 'WORKINGELSEWHERE') event.transparent = true;
  else if (busyStatus === 'TENTATIVE' && !event.transparent && event.status !== 'TENTATIVE')
    event.showAs = 'tentative';
}
