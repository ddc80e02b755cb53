import { type ComponentType, useEffect, useState } from 'react';
import { LoadingSkeleton } from '../ui/loading-skeleton.tsx';

type ScreenLoader = () => Promise<{ default: ComponentType }>;

const screenCache = new Map<ScreenLoader, ComponentType>();

/** Renders a screen as soon as `loadScreen` resolves. React's `lazy` would show its fallback for at least 300 ms. */
export function LazyScreen({ loadScreen }: { loadScreen: ScreenLoader }) {
  const [loadResult, setLoadResult] = useState<{ error?: unknown }>();
  useEffect(() => {
    if (screenCache.has(loadScreen)) return;
    loadScreen().then(
      (screenModule) => {
        screenCache.set(loadScreen, screenModule.default);
        setLoadResult({});
      },
      (error: unknown) => setLoadResult({ error }),
    );
  }, [loadScreen]);
  if (loadResult?.error) throw loadResult.error;
  const Screen = screenCache.get(loadScreen);
  return Screen ? <Screen /> : <LoadingSkeleton />;
}
