import { type DefaultUnit, parseDuration } from '@calbus/protocol/parse-duration';

export { type DefaultUnit, parseDuration };

const MINUTES_PER_DAY = 1440;

/** Formats 90 as "1 h 30 min". `parseDuration` accepts the result. */
export function formatMinutes(totalMinutes: number): string {
  const [hours, minutes] = [Math.floor(totalMinutes / 60), totalMinutes % 60];
  return [hours > 0 && `${hours} h`, (minutes > 0 || hours === 0) && `${minutes} min`]
    .filter(Boolean)
    .join(' ');
}

/** Returns the error message for `input`, or null if it is a duration from `minMinutes` to `maxMinutes`. */
export function validateDuration(
  input: string,
  minMinutes: number,
  defaultUnit?: DefaultUnit,
  maxMinutes = MINUTES_PER_DAY,
): string | null {
  const minutes = parseDuration(input, defaultUnit);
  if (minutes === undefined) return 'Write it like 1:30, 1.5, 2h or 90m';
  if (minutes > maxMinutes)
    return `That is ${formatMinutes(minutes)}, and the maximum is ${formatMinutes(maxMinutes)}`;
  return minutes < minMinutes ? `The minimum is ${formatMinutes(minMinutes)}` : null;
}
