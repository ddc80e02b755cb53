import { Button } from '@mantine/core';
import { CloudAlert } from 'lucide-react';
import { EmptyState } from './empty-state.tsx';

export function ErrorState({ error, onRetry }: { error: Error; onRetry(): unknown }) {
  const retryButton = (
    <Button variant="default" onClick={() => onRetry()}>
      Try again
    </Button>
  );
  return (
    <div role="alert">
      <EmptyState Icon={CloudAlert} color="red" title="This could not be loaded" action={retryButton}>
        {error.message}
      </EmptyState>
    </div>
  );
}
