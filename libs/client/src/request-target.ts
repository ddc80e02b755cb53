import { createInvalidParamError } from './error.ts';
import type { Route } from './routes.ts';

function formatQueryString(params: object): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    // An empty array would serialize to no parameter, which disables the filter.
    if (Array.isArray(value) && value.length === 0)
      throw createInvalidParamError(name, 'must not be an empty list');
    for (const element of [value ?? []].flat()) query.append(name, String(element));
  }
  return String(query).replace(/^./, '?$&');
}

/** Distributes `params` over the path, query string and JSON body of `route`. */
export function buildRequestTarget(route: Route, params: object = {}): { target: string; json?: object } {
  const remainingParams: Record<string, unknown> = { ...params };
  const path = route.path.replace(/:(\w+)/g, (_match, name: string) => {
    const value = String(remainingParams[name] ?? '');
    // An empty, `.` or `..` segment would resolve to the path of another route.
    if (/^\.{0,2}$/.test(value)) throw createInvalidParamError(name, 'must be an ID');
    delete remainingParams[name];
    return encodeURIComponent(value);
  });
  const hasJson = !route.takesFeed && route.method !== 'GET' && route.method !== 'DELETE';
  return hasJson
    ? { target: path, json: remainingParams }
    : { target: path + formatQueryString(remainingParams) };
}
