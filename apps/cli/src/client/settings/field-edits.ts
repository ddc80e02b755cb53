import type { Rate } from '@calbus/protocol';
import { parseDuration } from '@calbus/protocol/parse-duration';
import { foldCase } from '@calbus/protocol/text-matching';
import { parseAmountArgument } from '../amounts.ts';
import { getCurrentDate } from '../dates.ts';
import { getMonthBasedPeriod } from '../periods.ts';
import type { SettingsField } from './fields.ts';

type JsonObject = Record<string, unknown>;

export interface FieldEdit {
  keys: string[];
  /** Undefined removes the key. */
  value: unknown;
}

function parseFieldValue({ option, type }: SettingsField, text: string): unknown {
  if (type === 'firstMonth' || type === 'lastMonth') {
    const { from, to } = getMonthBasedPeriod('month', text, getCurrentDate(), `--${option}`);
    return type === 'firstMonth' ? from : to;
  }
  if (type === 'integer') {
    if (/^\d{1,9}$/.test(text)) return Number(text);
    throw new Error(`--${option} must be a whole number.`);
  }
  if (type === 'amount') return parseAmountArgument(`--${option}`, text);
  if (type !== 'hours') return text;
  const minutes = parseDuration(text, 'hours');
  if (minutes === undefined)
    throw new Error(`--${option} must be a number of hours, such as 24, 7.5 or 7:30.`);
  return minutes;
}

/** Returns an edit for each of `fields` that is set in `options`, whose keys are the camel-cased option names. */
export function parseFieldEdits(fields: SettingsField[], options: object): FieldEdit[] {
  return fields.flatMap((field): FieldEdit[] => {
    const optionKey = field.option.replace(/-(.)/g, (_match, letter: string) => letter.toUpperCase());
    const value = (options as JsonObject)[optionKey];
    const keys = field.path.split('.');
    if (value === undefined) return [];
    if (value === '') return [{ keys: field.removesParent ? keys.slice(0, -1) : keys, value: undefined }];
    return [{ keys, value: typeof value === 'string' ? parseFieldValue(field, value) : value }];
  });
}

function applyFieldEdit(
  object: JsonObject,
  { keys: [key = '', ...nestedKeys], value }: FieldEdit,
): JsonObject {
  if (nestedKeys.length === 0) return { ...object, [key]: value };
  const nestedObject = applyFieldEdit((object[key] ?? {}) as JsonObject, { keys: nestedKeys, value });
  const isEmpty = Object.values(nestedObject).every((nestedValue) => nestedValue === undefined);
  return { ...object, [key]: isEmpty ? undefined : nestedObject };
}

/** Returns a copy of `object` with `edits` applied. The server validates the result. */
export const applyFieldEdits = <Target extends object>(object: Target, edits: FieldEdit[]): Target =>
  edits.reduce(applyFieldEdit, object as JsonObject) as Target;

/** Replaces the rate that has the `from` and `project` of `rate`, or removes it if the amount is empty. */
export function replaceRate(rates: Rate[], rate: Rate): Rate[] {
  const otherRates = rates.filter(
    ({ from, project }) =>
      from !== rate.from || foldCase(project ?? '') !== foldCase(rate.project?.trim() ?? ''),
  );
  if (rate.hourly || rate.daily) return [...otherRates, rate];
  if (otherRates.length < rates.length) return otherRates;
  throw new Error('There is no rate to remove with this --rate-from and --project.');
}
