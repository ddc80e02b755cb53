// Imports nothing, so that the web app and the CLI can use it without bundling the schemas.

/** The unit of a whole number that has none. A decimal number without a unit is always in hours. */
export type DefaultUnit = 'minutes' | 'hours';

const DECIMAL = String.raw`\d*[.,]\d+`;
const HOUR_UNIT = 'h(?:ours?|rs?)?';
const MINUTE_UNIT = 'm(?:in(?:ute)?s?)?';

/** The groups `hours` and `minutes` are added. Three decimals without a unit may be a thousands separator. */
const DURATION_PATTERNS = [
  String.raw`(?<minutes>\d+) ?${MINUTE_UNIT}`,
  String.raw`(?<hours>\d+|${DECIMAL}) ?${HOUR_UNIT}`,
  String.raw`(?<hours>\d+) ?${HOUR_UNIT} ?(?<minutes>[0-5]?\d)(?: ?${MINUTE_UNIT})?`,
  String.raw`(?<hours>\d*):(?<minutes>[0-5]\d)(?: ?${HOUR_UNIT})?`,
  String.raw`(?![1-9]\d*[.,]\d{3}$)(?<hours>${DECIMAL})`,
].map((source) => new RegExp(`^${source}$`));

/** Returns the whole minutes of `input`, such as "1:30", "1,5" or "1h30", or undefined if it is not a duration. */
export function parseDuration(input: string, defaultUnit: DefaultUnit = 'minutes'): number | undefined {
  const text = input.normalize('NFKC').trim().toLowerCase().replace(/\s+/g, ' ');
  if (/^\d+$/.test(text)) return Number(text) * (defaultUnit === 'hours' ? 60 : 1);
  const groups = DURATION_PATTERNS.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
  if (!groups) return undefined;
  const { hours = '', minutes = '' } = groups;
  return Math.round(Number(hours.replace(',', '.')) * 60) + Number(minutes);
}
