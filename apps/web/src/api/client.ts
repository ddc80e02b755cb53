import { CalbusError, type CallOptions, type Client, createClient, type OperationName } from '@calbus/client';
import { type Route, routes } from '@calbus/client/routes';
import { createIdempotencyKey, sendWithRetainedKey } from './idempotency-keys.ts';

type Method = (...args: unknown[]) => Promise<unknown>;

/** A resource that another tab or an earlier attempt has deleted is in the requested state. */
function ignoreNotFound(error: unknown): null {
  if (error instanceof CalbusError && error.code.endsWith('_not_found')) return null;
  throw error;
}

/** Sends an idempotency key with each call, because a browser resends a request if its connection is reset. */
function wrapWriteMethod(name: string, { method, status, takesFeed }: Route, callMethod: Method): Method {
  return (...args) => {
    const requestArgs = takesFeed ? [args[0], args[1]] : [args[0]];
    const options = args[requestArgs.length] as CallOptions | undefined;
    const sendRequest = (idempotencyKey: string) =>
      callMethod(...requestArgs, { idempotencyKey, ...options });
    if (status === 201) return sendWithRetainedKey([name, ...requestArgs], sendRequest);
    const response = sendRequest(createIdempotencyKey());
    return method === 'DELETE' && status === 204 ? response.catch(ignoreNotFound) : response;
  };
}

const client = createClient();

export const api: Client = {
  ...client,
  ...Object.fromEntries(
    Object.entries(routes)
      .filter(([, { method }]) => method !== 'GET')
      .map(([name, route]) => [name, wrapWriteMethod(name, route, client[name as OperationName] as Method)]),
  ),
};
