import { CalbusError } from '@calbus/client';

/** The keys of failed requests that may have taken effect, by serialized request. */
const retainedKeys = new Map<string, string>();

/** `crypto.randomUUID` is missing on a page that is served over plain HTTP. */
export const createIdempotencyKey = (): string =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (value) => value.toString(36)).join('-');

/** A file that is selected again is a new object, so its metadata identifies it. */
const serializeRequest = (request: unknown[]): string =>
  JSON.stringify(request, (_key, value) =>
    value instanceof Blob ? [value.size, value instanceof File && [value.name, value.lastModified]] : value,
  );

/** True if the gateway has definitively responded to the request. A 429 precedes the lookup of the key. */
function isFinalError(error: unknown): boolean {
  if (!(error instanceof CalbusError)) return false;
  const isTransient = ['idempotency_key_in_use', 'unexpected_reply'].includes(error.code);
  return error.status >= 400 && error.status < 500 && error.status !== 429 && !isTransient;
}

/** Uses a new key, unless an identical `request` has failed without a definitive response. */
export async function sendWithRetainedKey<Result>(
  request: unknown[],
  sendRequest: (idempotencyKey: string) => Promise<Result>,
): Promise<Result> {
  const serializedRequest = serializeRequest(request);
  const idempotencyKey = retainedKeys.get(serializedRequest) ?? createIdempotencyKey();
  retainedKeys.delete(serializedRequest);
  try {
    return await sendRequest(idempotencyKey);
  } catch (error) {
    if (!isFinalError(error)) retainedKeys.set(serializedRequest, idempotencyKey);
    throw error;
  }
}

export const discardRetainedKeys = (): void => retainedKeys.clear();
