import { useForceUpdate, useInterval } from '@mantine/hooks';
import { formatDateTime, formatRelativeTime } from '../format/times.ts';

export function RelativeTime({ instant }: { instant: string }) {
  useInterval(useForceUpdate(), 30_000, { autoInvoke: true });
  return (
    <time dateTime={instant} title={formatDateTime(instant)}>
      {formatRelativeTime(instant)}
    </time>
  );
}
