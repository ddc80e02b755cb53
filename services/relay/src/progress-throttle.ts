import type { JobProgressEvent } from '@calbus/protocol';

const THROTTLE_INTERVAL_MS = 100;

type ProgressHandler = (progress: JobProgressEvent, traceparent: string | undefined) => void;

interface ThrottleWindow {
  state: string;
  seq: number;
  timer: NodeJS.Timeout;
  pendingUpdate?: Parameters<ProgressHandler>;
}

/**
 * Forwards a job's state transitions immediately. Between transitions, forwards only the latest counter
 * update once per `THROTTLE_INTERVAL_MS`.
 */
export class ProgressThrottle {
  readonly #forwardProgress: ProgressHandler;
  readonly #windowsByJobId = new Map<string, ThrottleWindow>();

  constructor(forwardProgress: ProgressHandler) {
    this.#forwardProgress = forwardProgress;
  }

  submitProgress(progress: JobProgressEvent, traceparent: string | undefined): void {
    const { id, state, seq } = progress.job;
    const throttleWindow = this.#windowsByJobId.get(id);
    if (throttleWindow && seq <= throttleWindow.seq) return;
    if (throttleWindow?.state === state) {
      throttleWindow.seq = seq;
      throttleWindow.pendingUpdate = [progress, traceparent];
      return;
    }
    clearTimeout(throttleWindow?.timer);
    this.#windowsByJobId.set(id, {
      state,
      seq,
      timer: setTimeout(() => this.#closeWindow(id), THROTTLE_INTERVAL_MS),
    });
    this.#forwardProgress(progress, traceparent);
  }

  #closeWindow(jobId: string): void {
    const pendingUpdate = this.#windowsByJobId.get(jobId)?.pendingUpdate;
    this.#windowsByJobId.delete(jobId);
    if (pendingUpdate) this.submitProgress(...pendingUpdate);
  }

  stop(): void {
    for (const { timer, pendingUpdate } of this.#windowsByJobId.values()) {
      clearTimeout(timer);
      if (pendingUpdate) this.#forwardProgress(...pendingUpdate);
    }
    this.#windowsByJobId.clear();
  }
}
