/** Each color is distinguishable on both the light and the dark theme. */
const PALETTE = ['#6366f1', '#14b8a6', '#f59e0b', '#ec4899', '#0ea5e9', '#84cc16', '#a855f7', '#f97316'];

export const NEUTRAL_COLOR = '#94a3b8';

/** Assigns `PALETTE` colors to `keys` in order. The returned function maps any other key to `NEUTRAL_COLOR`. */
export function createColorLookup(keys: string[]): (key: string | null) => string {
  const colorsByKey = new Map([...new Set(keys)].map((key, index) => [key, PALETTE[index % PALETTE.length]]));
  return (key) => (key !== null && colorsByKey.get(key)) || NEUTRAL_COLOR;
}
