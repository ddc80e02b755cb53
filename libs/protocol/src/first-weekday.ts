// Imports nothing, so that the web app and the CLI can use it without bundling the schemas.

const MONDAY = 1;

/** Chrome before 130 has only the accessor `weekInfo`, and Firefox before 153 has neither member. */
interface WeekInfoSource {
  getWeekInfo?(): { firstDay: number };
  weekInfo?: { firstDay: number };
}

/**
 * Returns the ISO weekday (1 for Monday to 7 for Sunday) on which weeks start in `locale`, a BCP 47 tag.
 * Returns Monday if `locale` is undefined or malformed, or if the runtime has no week data.
 */
export function getFirstWeekday(locale: string | undefined): number {
  if (locale === undefined) return MONDAY;
  try {
    const source = new Intl.Locale(locale) as WeekInfoSource;
    return (source.getWeekInfo?.() ?? source.weekInfo)?.firstDay ?? MONDAY;
  } catch {
    return MONDAY;
  }
}
