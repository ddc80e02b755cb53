import { useQuery } from '@tanstack/react-query';
import { api } from '../../api/client.ts';
import { formatPlural } from '../../format/numbers.ts';

export const useHistorySettings = () =>
  useQuery({
    queryKey: ['history', 'settings'],
    // No sync changes the settings.
    meta: { calendarIds: [] },
    queryFn: () => api.getHistorySettings(),
  });

export const formatRetention = (retentionDays: number | null): string =>
  `History is kept ${retentionDays === null ? 'indefinitely' : `for ${formatPlural(retentionDays, 'day')}`}.`;
