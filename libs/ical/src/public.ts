export type { Attendee, Conference, Person, ShowAs } from './event.ts';
export { type ExpandOptions, expand } from './expand.ts';
export { FeedError, type FeedErrorCode } from './feed-error.ts';
export type { FormattedOccurrence as Occurrence } from './occurrence.ts';
export type { Warning } from './warnings.ts';
