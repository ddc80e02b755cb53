import { createContext, use, useCallback, useState } from 'react';
import { useAction } from '../../api/use-action.ts';
import { SETTINGS_TOPICS } from '../../billing/settings.ts';

export interface ActionResult {
  message: string;
  /** The client that received time. Its next step towards an invoice is offered. */
  client?: string;
  /** Reverts the action, and resolves to a message. Undefined if the action changed nothing. */
  undo?(): Promise<string>;
}

type ResultHandler = (result: ActionResult) => void;

export const ResultHandlerContext = createContext<ResultHandler>(() => {});

/** Returns a function that shows a result in the undo bar. */
export const useResultHandler = (): ResultHandler => use(ResultHandlerContext);

export function useUndoHistory() {
  const [latestResult, setLatestResult] = useState<ActionResult>();
  const [undoStack, setUndoStack] = useState<ActionResult[]>([]);
  const recordResult = useCallback((result: ActionResult) => {
    setLatestResult(result);
    if (result.undo) setUndoStack((results) => [...results, result]);
  }, []);
  const undoMutation = useAction(
    async (result: ActionResult) => ({ result, message: await result.undo?.() }),
    {
      invalidatedTopics: SETTINGS_TOPICS,
      onSuccess({ result, message = '' }) {
        setUndoStack((results) => results.filter((other) => other !== result));
        setLatestResult({ message });
      },
    },
  );
  const undoableResult = undoStack.at(-1);
  return {
    latestResult,
    undoableResult,
    recordResult,
    isUndoPending: undoMutation.isPending,
    undoLastAction: () => undoableResult && undoMutation.mutate(undoableResult),
    clearHistory(): void {
      setLatestResult(undefined);
      setUndoStack([]);
    },
  };
}

export type UndoHistory = ReturnType<typeof useUndoHistory>;
