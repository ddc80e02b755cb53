import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { getRequiredSetting, type Settings, SetupError } from '@calbus/runtime';
import { AuthorizationError, type ConnectionOptions, credsAuthenticator } from '@nats-io/transport-node';
import { throwBusUnavailable } from './errors.ts';

/** Matches the OpenSSL and Node error codes of a failed certificate verification. */
const CERTIFICATE_ERROR_CODE = /CERT|UNABLE_TO_VERIFY/;

function readSettingFile(settings: Settings, name: keyof Settings & `${string}_FILE`): string | undefined {
  try {
    return settings[name] && readFileSync(settings[name], 'utf8');
  } catch (error) {
    throw new SetupError(`${name} cannot be read (${(error as NodeJS.ErrnoException).code}).`);
  }
}

function parseServerUrls(natsUrl: string): URL[] {
  const urls = natsUrl
    .split(',')
    .map((text) => URL.parse(text.includes('://') ? text : `nats://${text.trim()}`));
  if (urls.every((url) => url !== null)) return urls;
  throw new SetupError('NATS_URL must be a URL such as nats://host:4222, or a comma-separated list of them.');
}

/**
 * The NATS client ignores credentials in a URL, so they are passed as options. A username without a password
 * is a token.
 */
function getCredentialOptions(settings: Settings, url: URL | undefined): ConnectionOptions {
  const creds = readSettingFile(settings, 'CALBUS_NATS_CREDS_FILE');
  if (creds !== undefined) {
    const authenticator = credsAuthenticator(Buffer.from(creds));
    try {
      authenticator('test-nonce');
    } catch {
      throw new SetupError('CALBUS_NATS_CREDS_FILE must contain a user JWT and seed in the `nsc` format.');
    }
    return { authenticator };
  }
  const [user, pass] = [url?.username, url?.password].map((part) => decodeURIComponent(part ?? ''));
  return pass ? { user, pass } : user ? { token: user } : {};
}

/**
 * Without the `tls` option the client uses TLS only if the server requires it, which a spoofed server would
 * not.
 */
function getTlsOptions(settings: Settings, urls: URL[]): ConnectionOptions {
  const ca = readSettingFile(settings, 'CALBUS_NATS_CA_FILE');
  const cert = readSettingFile(settings, 'CALBUS_NATS_CERT_FILE');
  const key = readSettingFile(settings, 'CALBUS_NATS_KEY_FILE');
  const isTlsRequired = urls.some(({ protocol }) => protocol === 'tls:');
  if (!isTlsRequired && (ca ?? cert ?? key) === undefined) return {};
  if (!cert !== !key)
    throw new SetupError('Set both CALBUS_NATS_CERT_FILE and CALBUS_NATS_KEY_FILE, or neither.');
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    throw new SetupError(
      `CALBUS_NATS_CERT_FILE and CALBUS_NATS_KEY_FILE are not a matching key pair: ${(error as Error).message}`,
    );
  }
  return { tls: { ca, cert, key } };
}

/** Returns the server addresses, credentials and TLS options for the NATS client. */
export function getConnectionOptions(settings: Settings): ConnectionOptions {
  const urls = parseServerUrls(getRequiredSetting(settings, 'NATS_URL'));
  return {
    servers: urls.map(({ host }) => host),
    ...getCredentialOptions(settings, urls[0]),
    ...getTlsOptions(settings, urls),
  };
}

/**
 * Throws a `SetupError` for a credential or TLS failure, and a retryable `unavailable` error for any other.
 */
export function throwConnectError(error: NodeJS.ErrnoException): never {
  if (error instanceof AuthorizationError)
    throw new SetupError('NATS refused the credentials in NATS_URL or CALBUS_NATS_CREDS_FILE.');
  if (/does not support 'tls'/.test(error.message))
    throw new SetupError('The NATS settings require TLS, but the server does not offer it.');
  const { code = '', message } = (error.cause ?? error) as NodeJS.ErrnoException;
  if (!CERTIFICATE_ERROR_CODE.test(code)) return throwBusUnavailable(error);
  throw new SetupError(`TLS with NATS failed: ${message.trim()}. Check the CALBUS_NATS_*_FILE settings.`);
}
