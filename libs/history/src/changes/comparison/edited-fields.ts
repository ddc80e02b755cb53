import { type FormattedOccurrence, formatOccurrence, type Occurrence } from '@calbus/ical';
import { type EditedFields, EventDetails } from '@calbus/protocol';

const FIELD_NAMES = EventDetails.keyof().options;

/** Like a sync, ignores the order of lists and trailing whitespace, and equates empty and absent text. */
function getValueKey(value: FormattedOccurrence[keyof EventDetails]): string {
  if (Array.isArray(value))
    return value
      .map((item) => JSON.stringify(item))
      .sort()
      .join();
  return typeof value === 'string' ? value.trimEnd() : value ? JSON.stringify(value) : '';
}

/** Returns the values of the fields that differ between two occurrences, or undefined if none does. */
export function findEditedFields(before: Occurrence, after: Occurrence): EditedFields | undefined {
  const [oldValues, newValues] = [formatOccurrence(before), formatOccurrence(after)];
  const names = FIELD_NAMES.filter((name) => getValueKey(oldValues[name]) !== getValueKey(newValues[name]));
  const pickFields = (values: FormattedOccurrence) =>
    Object.fromEntries(names.map((name) => [name, values[name]]));
  return names.length > 0 ? { before: pickFields(oldValues), after: pickFields(newValues) } : undefined;
}
