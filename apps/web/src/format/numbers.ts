import { countFractionDigits } from './amounts.ts';

const countFormat = new Intl.NumberFormat();
const twoDecimalFormat = new Intl.NumberFormat(undefined, {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
  // A sum that rounds to zero has no sign.
  signDisplay: 'negative',
});

export const formatCount = (value: number): string => countFormat.format(value);

export const formatPlural = (count: number, singular: string, plural = `${singular}s`): string =>
  `${formatCount(count)} ${count === 1 ? singular : plural}`;

/** Formats `minutes` as decimal hours with two fraction digits. */
export const formatHours = (minutes: number): string => twoDecimalFormat.format(minutes / 60);

/** Formats the decimal string `amount` exactly: it is neither converted to a float nor rounded. */
export function formatMoney(amount: string, currency: string | null): string {
  const fractionDigits = countFractionDigits(amount);
  return new Intl.NumberFormat(undefined, {
    ...(currency && { style: 'currency', currency }),
    minimumFractionDigits: fractionDigits,
    maximumFractionDigits: fractionDigits,
  }).format(amount as `${number}`);
}

export function formatBytes(byteCount: number): string {
  const [unit, bytesPerUnit] = byteCount < 1e6 ? ['kilobyte', 1e3] : ['megabyte', 1e6];
  return (byteCount / bytesPerUnit).toLocaleString(undefined, {
    style: 'unit',
    unit,
    maximumFractionDigits: 1,
  });
}

export function formatDuration(durationMs: number): string {
  if (durationMs < 1000) return `${Math.round(durationMs)} ms`;
  return durationMs < 120_000
    ? `${(durationMs / 1000).toFixed(1)} s`
    : `${Math.round(durationMs / 60_000)} min`;
}
