import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Certificate {
  certPath: string;
  keyPath: string;
  /** The PEM contents of `certPath` and `keyPath`. */
  cert: string;
  key: string;
}

export interface CertificateOptions {
  /** By default the certificate is self-signed. */
  issuer?: Certificate;
  subjectAltName?: string;
}

/** Writes a certificate for localhost to `directory`. It can also issue other certificates. Requires openssl. */
export function createCertificate(
  directory: string,
  name: string,
  { issuer, subjectAltName = 'DNS:localhost,IP:127.0.0.1' }: CertificateOptions = {},
): Certificate {
  const [certPath, keyPath] = [join(directory, `${name}.pem`), join(directory, `${name}.key`)];
  const args = [
    ...'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1'.split(' '),
    ...['-subj', `/CN=${name}`, '-addext', `subjectAltName=${subjectAltName}`],
    ...(issuer ? ['-CA', issuer.certPath, '-CAkey', issuer.keyPath] : []),
    ...['-out', certPath, '-keyout', keyPath],
  ];
  execFileSync('openssl', args, { stdio: 'pipe' });
  return { certPath, keyPath, cert: readFileSync(certPath, 'utf8'), key: readFileSync(keyPath, 'utf8') };
}
