import type { Database } from '@calbus/store';
import { type Caller, findCaller, listAdminCallers } from '@calbus/users';

/** The admins' tokens as Postgres last reported them. */
export class AdminTokenCache {
  readonly #db: Database;
  /** Replaced on a revocation, which discards the results of the queries that are then in flight. */
  #callersByHash = new Map<string, Caller>();

  constructor(db: Database) {
    this.#db = db;
  }

  getCaller(tokenHash: string): Caller | undefined {
    return this.#callersByHash.get(tokenHash);
  }

  /** Looks up any user's token in Postgres, and updates its entry. */
  async loadCaller(tokenHash: string): Promise<Caller | undefined> {
    const callersByHash = this.#callersByHash;
    const caller = await findCaller(this.#db, 'token', tokenHash);
    if (caller?.admin) callersByHash.set(tokenHash, caller);
    else callersByHash.delete(tokenHash);
    return caller;
  }

  async loadAllCallers(): Promise<void> {
    const callersByHash = this.#callersByHash;
    const callers = await listAdminCallers(this.#db);
    if (this.#callersByHash === callersByHash)
      this.#callersByHash = new Map(callers.map((caller) => [caller.credentialHash, caller]));
  }

  /** Removes all tokens of `userId`, since a revocation event names none, and loads those that remain. */
  reloadUser(userId: string): Promise<void> {
    this.#callersByHash = new Map(
      this.#callersByHash.entries().filter(([, caller]) => caller.userId !== userId),
    );
    return this.loadAllCallers();
  }
}
