import { Alert, Loader } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useLiveState } from '../live/live-store.ts';

export function ConnectionNotice() {
  const socketState = useLiveState((liveState) => liveState.socketState);
  // Debounced so that a brief disconnection shows no banner.
  const [debouncedState] = useDebouncedValue(socketState, 600);
  if (socketState === 'open' || socketState === 'connecting' || debouncedState !== socketState) return null;
  return socketState === 'closed' ? (
    <Alert color="red" mb="md" title="Live updates have stopped">
      The server refused this page's connection. Behind a proxy, set CALBUS_PUBLIC_URL to {location.origin}.
    </Alert>
  ) : (
    <Alert color="yellow" mb="md" title="Reconnecting to calbus" icon={<Loader size="xs" color="yellow" />}>
      What you see may be out of date. This page catches up by itself when the server is back.
    </Alert>
  );
}
