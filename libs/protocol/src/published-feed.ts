import { z } from 'zod';
import { DisplayName } from './display-name.ts';
import { Id, Instant, Label, MAX_PAGE_ITEMS } from './values.ts';

const DayCount = z.int().min(0).max(3660);

const settingFields = {
  name: DisplayName.describe('Calendar name shown to subscribers'),
  calendars: z.array(Id).min(1).max(MAX_PAGE_ITEMS),
  details: z
    .boolean()
    .describe(
      'Include titles, locations and descriptions instead of "Busy". Never applies to private events',
    ),
  q: Label.nullable().describe('Include only events that match this search text'),
  pastDays: DayCount.describe('Number of days before today to include'),
  futureDays: DayCount.describe('Number of days after today to include'),
};

/** Has no defaults, so that an omitted setting keeps its value. */
export const PublishedFeedChanges = z.strictObject(settingFields).partial();
export type PublishedFeedChanges = z.infer<typeof PublishedFeedChanges>;

export const NewPublishedFeed = z.strictObject({
  name: settingFields.name.default('calbus'),
  calendars: settingFields.calendars,
  details: settingFields.details.default(false),
  q: settingFields.q.default(null),
  pastDays: settingFields.pastDays.default(90),
  futureDays: settingFields.futureDays.default(400),
});

export const PublishedFeed = NewPublishedFeed.extend({
  id: z.string(),
  calendars: z.array(z.string()).describe('Calendar IDs, excluding deleted calendars'),
  unavailableCalendars: z
    .array(z.string())
    .describe(
      'IDs of calendars that have never synced or were deleted. While there are any, the URL responds with 409',
    ),
  createdAt: Instant,
}).meta({ id: 'PublishedFeed' });
export type PublishedFeed = z.infer<typeof PublishedFeed>;
