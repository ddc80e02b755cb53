import type { Period } from '@calbus/protocol';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';

export const useTimesheet = ({ from, to }: Period, client: string | undefined) =>
  useQuery({
    queryKey: ['timesheet', { from, to }, client],
    queryFn: ({ signal }) => api.getTimesheet({ from, to, client }, { signal }),
    placeholderData: keepPreviousData,
    structuralSharing: false,
  });
