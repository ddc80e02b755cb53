/** Formats 90 as "1:30" and -30 as "-0:30". Appends seconds only if they are non-zero. */
export function formatHoursAndMinutes(minutes: number): string {
  const seconds = Math.round(Math.abs(minutes) * 60);
  const sign = minutes < 0 && seconds > 0 ? '-' : '';
  const formatBase60Field = (value: number): string => String(Math.floor(value) % 60).padStart(2, '0');
  const hoursAndMinutes = `${sign}${Math.floor(seconds / 3600)}:${formatBase60Field(seconds / 60)}`;
  return seconds % 60 === 0 ? hoursAndMinutes : `${hoursAndMinutes}:${formatBase60Field(seconds)}`;
}
