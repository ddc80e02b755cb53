import { CalbusError } from '@calbus/client';
import { type MutateOptions, replaceEqualDeep, useMutation } from '@tanstack/react-query';
import { useCallback, useEffect, useRef } from 'react';
import { toUserError } from './error-messages.ts';
import { discardRetainedKeys } from './idempotency-keys.ts';
import { invalidateTopics, type QueryTopic } from './query-client.ts';

interface ActionOptions<Result> {
  /** Topics to invalidate on success. The mutation stays pending until their queries have refetched. */
  invalidatedTopics?: QueryTopic[];
  onSuccess?(result: Result): void;
  /** True if the caller renders the error. Otherwise the error is shown as a notification. */
  hasInlineError?: boolean;
}

const mayHaveTakenEffect = (error: unknown): boolean =>
  error instanceof CalbusError && ['unreachable', 'outcome_unknown'].includes(error.code);

/** A mutation whose errors are worded for users. A call that repeats the pending one joins it. */
export function useAction<Result, Input = void>(
  mutationFn: (input: Input) => Promise<Result>,
  { invalidatedTopics = [], onSuccess, hasInlineError }: ActionOptions<Result> = {},
) {
  const hasFailedRef = useRef(false);
  const mutation = useMutation({
    async mutationFn(input: Input) {
      try {
        return await mutationFn(input);
      } catch (error) {
        hasFailedRef.current = true;
        if (mayHaveTakenEffect(error)) void invalidateTopics(...invalidatedTopics);
        throw toUserError(error);
      }
    },
    meta: { hasInlineError },
    async onSuccess(result) {
      await invalidateTopics(...invalidatedTopics);
      onSuccess?.(result);
    },
  });
  // After the user has left a form that failed, an identical request is a new one and not a retry.
  useEffect(() => () => void (hasFailedRef.current && discardRetainedKeys()), []);

  // `isPending` disables a button only after a render, which the second click of a double click can precede.
  const pendingCallRef = useRef<{ input: Input; promise: Promise<Result> }>(undefined);
  const { mutateAsync: startMutation } = mutation;
  const mutateAsync = useCallback(
    (input: Input, options?: MutateOptions<Result, Error, Input>): Promise<Result> => {
      const pendingCall = pendingCallRef.current;
      if (pendingCall && replaceEqualDeep(pendingCall.input, input) === pendingCall.input)
        return pendingCall.promise;
      const promise = startMutation(input, options).finally(() => {
        if (pendingCallRef.current?.promise === promise) pendingCallRef.current = undefined;
      });
      pendingCallRef.current = { input, promise };
      return promise;
    },
    [startMutation],
  );
  const mutate = useCallback(
    // The error is in the mutation's state.
    (...args: Parameters<typeof mutateAsync>): void => void mutateAsync(...args).catch(() => {}),
    [mutateAsync],
  );
  return { ...mutation, mutate, mutateAsync };
}
