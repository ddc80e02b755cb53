import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ErrorState } from './error-state.tsx';
import { LoadingSkeleton } from './loading-skeleton.tsx';

interface Props<Data> {
  query: Pick<UseQueryResult<Data>, 'data' | 'error'> & { refetch(): unknown };
  children(data: Data): ReactNode;
}

/**
 * Renders the loading state, error or data of `query`. Cached data stays visible while the server is unreachable,
 * which `ConnectionNotice` reports. Any other error replaces it.
 */
export function QueryBoundary<Data>({ query: { data, error, refetch }, children }: Props<Data>) {
  const isUnreachable = (error as { code?: string } | null)?.code === 'unreachable';
  if (error && (data === undefined || !isUnreachable)) return <ErrorState error={error} onRetry={refetch} />;
  return data === undefined ? <LoadingSkeleton /> : children(data);
}
