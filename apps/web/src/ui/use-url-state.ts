import { useSearchParams } from 'wouter';

/** Stores view state in the URL's query string, so that it survives a reload and can be bookmarked. */
export function useUrlState<Key extends string>() {
  const [params, setParams] = useSearchParams();

  function setUrlState(values: Partial<Record<Key, string | null>>, { replace = false } = {}): void {
    const nextParams = new URLSearchParams(location.search);
    for (const [key, value] of Object.entries<string | null | undefined>(values)) {
      if (value) nextParams.set(key, value);
      else nextParams.delete(key);
    }
    setParams(nextParams, { replace });
  }

  return [Object.fromEntries(params) as Partial<Record<Key, string>>, setUrlState] as const;
}
