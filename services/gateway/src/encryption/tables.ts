/** The ID of a secret in CALBUS_SECRET that stored values may be encrypted with. */
export interface SecretKeysTable {
  id: string;
  /** When a gateway last started with this secret as the first in CALBUS_SECRET. */
  chosen_at: Date;
}

declare module '@calbus/store' {
  interface Tables {
    secret_keys: SecretKeysTable;
  }
}
