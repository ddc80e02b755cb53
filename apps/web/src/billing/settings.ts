import type { TimesheetSettings } from '@calbus/protocol';
import { replaceEqualDeep, useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { getErrorStatus, type QueryTopic } from '../api/query-client.ts';

export const SETTINGS_TOPICS: QueryTopic[] = ['timesheet-settings', 'timesheet'];

const MAX_WRITE_ATTEMPTS = 10;

/**
 * A read-modify-write with `ifMatch`, retried on 412. `createPatch` runs once per attempt on the current settings, so
 * it must find rules and clients in its argument, and not by an index from an earlier read.
 */
export async function updateSettings(
  createPatch: (
    settings: TimesheetSettings,
  ) => Partial<TimesheetSettings> | Promise<Partial<TimesheetSettings>>,
): Promise<TimesheetSettings> {
  for (let attempt = 1; attempt <= MAX_WRITE_ATTEMPTS; attempt++) {
    const storedSettings = await api.getTimesheetSettings();
    const settings = { ...storedSettings, ...(await createPatch(storedSettings)) };
    try {
      return await api.setTimesheetSettings({ ...settings, ifMatch: storedSettings.etag });
    } catch (error) {
      if (getErrorStatus(error) !== 412) throw error;
    }
  }
  throw new Error('Your settings keep changing elsewhere, so this was not saved. Try again.');
}

const toJsonValue = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));

/** Ignores undefined fields and the order of keys, which the API does not preserve. */
export function isEqualJson(left: unknown, right: unknown): boolean {
  const leftValue = toJsonValue(left);
  return replaceEqualDeep(leftValue, toJsonValue(right)) === leftValue;
}

/** A three-way merge: returns the fields of `edited` that differ from `base`. Throws if `current` has a conflicting value. */
export function getEditedFields<Fields extends object>(
  base: Fields,
  edited: Partial<Fields>,
  current: Fields,
): Partial<Fields> {
  const keys = (Object.keys(edited) as (keyof Fields)[]).filter(
    (key) => !isEqualJson(edited[key], base[key]),
  );
  if (keys.some((key) => !isEqualJson(current[key], base[key]) && !isEqualJson(current[key], edited[key])))
    throw new Error('This has been changed elsewhere. Reload the page to see it.');
  return Object.fromEntries(keys.map((key) => [key, edited[key]])) as Partial<Fields>;
}

export const useSettings = () =>
  useQuery({ queryKey: ['timesheet-settings'], queryFn: () => api.getTimesheetSettings() });
