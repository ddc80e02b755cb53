import type { FeedEvent } from '@calbus/testkit';

export const HTML_PAYLOAD = '<img src=x onerror="alert(1)"><b>Call</b>';

export const MARCH_EVENTS: FeedEvent[] = [
  {
    uid: 'site',
    start: '2026-03-02T09:00',
    end: '2026-03-02T11:00',
    summary: 'Acme site work',
    rrule: 'FREQ=WEEKLY;COUNT=4',
  },
  {
    uid: 'call',
    start: '2026-03-04T13:00',
    end: '2026-03-04T13:20',
    summary: HTML_PAYLOAD,
    description: HTML_PAYLOAD,
  },
  { uid: 'audit', start: '2026-03-09T10:30', end: '2026-03-09T12:00', summary: '[Globex] Audit' },
];
