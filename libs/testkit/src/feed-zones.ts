interface Observance {
  offset: string;
  month: number;
  byDay: string;
  /** The date of the transition in 1970. `time` is its wall-clock time. */
  firstDate: string;
  time: string;
}

const createEuropeanObservances = (
  standardOffset: string,
  daylightOffset: string,
  daylightStartTime: string,
  standardStartTime: string,
) => ({
  daylight: {
    offset: daylightOffset,
    month: 3,
    byDay: '-1SU',
    firstDate: '19700329',
    time: daylightStartTime,
  },
  standard: {
    offset: standardOffset,
    month: 10,
    byDay: '-1SU',
    firstDate: '19701025',
    time: standardStartTime,
  },
});

const createAmericanObservances = (standardOffset: string, daylightOffset: string) => ({
  daylight: { offset: daylightOffset, month: 3, byDay: '2SU', firstDate: '19700308', time: '020000' },
  standard: { offset: standardOffset, month: 11, byDay: '1SU', firstDate: '19701101', time: '020000' },
});

export const ZONES = {
  'Europe/Copenhagen': {
    windowsName: 'Romance Standard Time',
    ...createEuropeanObservances('+0100', '+0200', '020000', '030000'),
  },
  'Europe/Berlin': {
    windowsName: 'W. Europe Standard Time',
    ...createEuropeanObservances('+0100', '+0200', '020000', '030000'),
  },
  'Europe/London': {
    windowsName: 'GMT Standard Time',
    ...createEuropeanObservances('+0000', '+0100', '010000', '020000'),
  },
  'America/New_York': {
    windowsName: 'Eastern Standard Time',
    ...createAmericanObservances('-0500', '-0400'),
  },
  'America/Los_Angeles': {
    windowsName: 'Pacific Standard Time',
    ...createAmericanObservances('-0800', '-0700'),
  },
};

/** The zones for which the feed builders can write a VTIMEZONE. */
export type FeedZone = keyof typeof ZONES;

export function formatGoogleZone(zone: FeedZone): string[] {
  const { daylight, standard } = ZONES[zone];
  const formatStart = ({ firstDate, time }: Observance): string => `${firstDate}T${time}`;
  return [
    'BEGIN:VTIMEZONE',
    `TZID:${zone}`,
    `X-LIC-LOCATION:${zone}`,
    ...formatObservance('DAYLIGHT', standard, daylight, formatStart(daylight)),
    ...formatObservance('STANDARD', daylight, standard, formatStart(standard)),
    'END:VTIMEZONE',
  ];
}

/** Outlook uses the Windows zone name, and starts its observances in 1601. */
export function formatOutlookZone(zone: FeedZone): string[] {
  const { windowsName, daylight, standard } = ZONES[zone];
  return [
    'BEGIN:VTIMEZONE',
    `TZID:${windowsName}`,
    ...formatObservance('STANDARD', daylight, standard, `16010101T${standard.time}`),
    ...formatObservance('DAYLIGHT', standard, daylight, `16010101T${daylight.time}`),
    'END:VTIMEZONE',
  ];
}

function formatObservance(
  componentName: string,
  previous: Observance,
  current: Observance,
  start: string,
): string[] {
  return [
    `BEGIN:${componentName}`,
    `DTSTART:${start}`,
    `TZOFFSETFROM:${previous.offset}`,
    `TZOFFSETTO:${current.offset}`,
    `RRULE:FREQ=YEARLY;BYMONTH=${current.month};BYDAY=${current.byDay}`,
    `END:${componentName}`,
  ];
}
