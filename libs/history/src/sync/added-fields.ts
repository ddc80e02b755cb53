import { type CalendarEvent, hashEventContent } from '@calbus/ical';
import type { ManifestHeader } from './manifest.ts';

// An earlier engine did not read `showAs`, `url` and `conferences`. The first sync after it adds them to the stored
// events, which is no change of the calendar.

const FIRST_ENGINE_VERSION_WITH_FIELDS = 4;

/** Whether the manifest of `header` was written without these fields. False before the first sync. */
export const predatesAddedFields = ({ basis }: ManifestHeader): boolean =>
  Number.parseInt(basis, 10) < FIRST_ENGINE_VERSION_WITH_FIELDS;

/** Returns the content hash that `event` has in such a manifest. */
export const hashWithoutAddedFields = ({ showAs, url, conferences, ...event }: CalendarEvent): number =>
  hashEventContent(event);
