import type { Calendar } from '@calbus/client';

type RefreshInterval = Calendar['refreshSeconds'];

const INTERVAL_LABELS = new Map<RefreshInterval, string>([
  ['auto', 'Automatically'],
  [300, 'Every 5 minutes'],
  [3600, 'Every hour'],
  [86_400, 'Every day'],
  [null, 'Only when I ask'],
]);

export const formatRefreshInterval = (interval: RefreshInterval): string =>
  INTERVAL_LABELS.get(interval) ?? `Every ${interval} seconds`;

export const getRefreshIntervalOptions = (currentInterval: RefreshInterval) =>
  [...new Set([...INTERVAL_LABELS.keys(), currentInterval])].map((interval) => ({
    value: String(interval),
    label: formatRefreshInterval(interval),
  }));

export const parseRefreshInterval = (value: string): RefreshInterval =>
  value === 'auto' ? value : JSON.parse(value);
