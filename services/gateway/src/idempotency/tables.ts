/** A request that was sent with an `Idempotency-Key`. */
export interface IdempotencyKeysTable {
  user_id: string;
  key: string;
  /** Identifies the call that executes the request, and fences any earlier one. */
  claim_id: string;
  /** A hash of the request, encrypted because a password in the request could be guessed from it. */
  sealed_fingerprint: string;
  /** Null until the request has succeeded. It may contain a token, a signing secret or a feed's URL. */
  sealed_reply: string | null;
  /** Without a reply, the call was interrupted if this time has passed. */
  lease_expires_at: Date;
  expires_at: Date;
}

declare module '@calbus/store' {
  interface Tables {
    idempotency_keys: IdempotencyKeysTable;
  }
}
