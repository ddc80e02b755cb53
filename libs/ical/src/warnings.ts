export interface Warning {
  code: string;
  message: string;
  line?: number;
  uid?: string;
}

/** Stores the first `limit` warnings and counts the remainder. */
export class WarningCollector {
  readonly #warnings: Warning[] = [];
  readonly #limit: number;
  #omittedCount = 0;

  constructor(limit = 100) {
    this.#limit = limit;
  }

  add(...warnings: Warning[]): void {
    for (const warning of warnings) {
      if (this.#warnings.length < this.#limit) this.#warnings.push(warning);
      else this.#omittedCount++;
    }
  }

  /** Returns at most `limit` warnings. If more were added, the last one reports the omitted count. */
  toArray(): Warning[] {
    if (!this.#omittedCount) return [...this.#warnings];
    const message = `${this.#omittedCount + 1} more warnings are not shown.`;
    return [...this.#warnings.slice(0, -1), { code: 'too_many_warnings', message }];
  }
}

/** Truncates `value` to 80 characters and JSON-quotes it for use in a message. */
export function quoteValue(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80).toWellFormed()}…` : value);
}
