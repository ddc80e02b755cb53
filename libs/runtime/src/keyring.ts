import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { ApiError } from '@calbus/protocol';
import { SetupError } from './setup-error.ts';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

interface DerivedKeys {
  id: string;
  encryptionKey: Buffer;
  hmacKey: Buffer;
}

function deriveKeys(secret: string): DerivedKeys {
  const deriveSubkey = (label: string): Buffer =>
    Buffer.from(hkdfSync('sha256', secret, 'calbus', label, 32));
  return {
    id: deriveSubkey('id').toString('hex', 0, 4),
    encryptionKey: deriveSubkey('seal'),
    hmacKey: deriveSubkey('digest'),
  };
}

/** Encrypts values with keys derived from CALBUS_SECRET. The first secret encrypts; all of them decrypt. */
export class Keyring {
  readonly #keys: DerivedKeys[];
  readonly #currentKey: DerivedKeys;

  constructor(secrets: string[]) {
    this.#keys = secrets.map(deriveKeys);
    this.#currentKey = this.#keys[0] as DerivedKeys;
  }

  /** Key identifiers, which reveal no key material. */
  get keyIds(): string[] {
    return this.#keys.map(({ id }) => id);
  }

  assertHasKeys(activeKeyIds: string[]): void {
    if (activeKeyIds.every((id) => this.keyIds.includes(id))) return;
    throw new SetupError(
      'CALBUS_SECRET lacks a secret that the stored URLs are encrypted with. Nothing was changed. ' +
        'To change the secret, set CALBUS_SECRET=new,old and keep both until the log says that the old one can be dropped. ' +
        'Without CALBUS_SECRET, `calbus up` reads the file `secret` in its data directory. If the secret is lost, run `calbus reset-secret`.',
    );
  }

  /** Returns the encrypted JSON of `value` as `KEYID.BASE64`. */
  encrypt(value: unknown): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#currentKey.encryptionKey, nonce);
    const encryptedBytes = Buffer.concat([
      nonce,
      cipher.update(JSON.stringify(value)),
      cipher.final(),
      cipher.getAuthTag(),
    ]);
    return `${this.#currentKey.id}.${encryptedBytes.toString('base64')}`;
  }

  canDecrypt(ciphertext: string): boolean {
    return this.#decryptToJson(ciphertext) !== undefined;
  }

  decrypt<Value>(ciphertext: string): Value {
    const json = this.#decryptToJson(ciphertext);
    if (json !== undefined) return JSON.parse(json);
    throw new ApiError(
      500,
      'wrong_secret',
      'CALBUS_SECRET lacks the secret that this value was encrypted with, or the value is corrupt.',
    );
  }

  /** Returns undefined if the key is unknown or the ciphertext fails authentication. */
  #decryptToJson(ciphertext: string): string | undefined {
    const [id, base64 = ''] = ciphertext.split('.');
    const key = this.#keys.find((candidate) => candidate.id === id);
    if (!key) return undefined;
    const encryptedBytes = Buffer.from(base64, 'base64');
    try {
      const decipher = createDecipheriv(CIPHER, key.encryptionKey, encryptedBytes.subarray(0, NONCE_BYTES));
      decipher.setAuthTag(encryptedBytes.subarray(-TAG_BYTES));
      const body = encryptedBytes.subarray(NONCE_BYTES, -TAG_BYTES);
      return Buffer.concat([decipher.update(body), decipher.final()]).toString();
    } catch {
      return undefined;
    }
  }

  /** Returns one HMAC of `parts` per key, the current key's first, to look up a secret without storing it. */
  computeDigests(...parts: string[]): [string, ...string[]] {
    const computeDigest = (key: DerivedKeys): string =>
      createHmac('sha256', key.hmacKey).update(JSON.stringify(parts)).digest('base64url');
    return [computeDigest(this.#currentKey), ...this.#keys.slice(1).map(computeDigest)];
  }
}
