import { CalbusError } from './error.ts';

export interface RpcResponse {
  id?: number | string | null;
  result?: unknown;
  error?: { message: string; data: { code: string; status: number } };
}

interface PendingCall {
  /** The serialized request. Cleared once it is sent. */
  unsentMessage?: string;
  resolve(result: unknown): void;
  reject(error: CalbusError): void;
}

/** The JSON-RPC calls that have no response yet. */
export class PendingCalls {
  readonly #calls = new Map<unknown, PendingCall>();
  #lastId = 0;

  /**
   * `resolve` is called synchronously, before the next message is handled; a promise callback could run after
   * it.
   */
  enqueueCall(method: string, params: object, { resolve, reject }: PendingCall): void {
    const id = ++this.#lastId;
    this.#calls.set(id, {
      unsentMessage: JSON.stringify({ jsonrpc: '2.0', id, method, params }),
      resolve,
      reject,
    });
  }

  flushUnsent(sendMessage: (text: string) => void): void {
    for (const call of this.#calls.values()) {
      if (call.unsentMessage) sendMessage(call.unsentMessage);
      call.unsentMessage = undefined;
    }
  }

  settleCall({ id, result, error }: RpcResponse): void {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (!error) {
      call?.resolve(result);
      return;
    }
    const { status, code, ...details } = error.data;
    call?.reject(new CalbusError(status, code, error.message, details));
  }

  /** Rejects the calls in `scope` with `error`. A sent call may have been executed, so it is never resent. */
  rejectCalls(error: CalbusError, scope: 'sent' | 'all'): void {
    for (const [id, call] of this.#calls) {
      if (call.unsentMessage && scope === 'sent') continue;
      this.#calls.delete(id);
      call.reject(error);
    }
  }
}
