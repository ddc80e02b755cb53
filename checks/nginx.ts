import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Certificate } from '@calbus/testkit';
import { type Daemon, startDaemon } from './processes.ts';

interface NginxOptions {
  /** Receives the configuration and the access log, `calbus.log`. */
  directory: string;
  gatewayUrl: string;
  httpsPort: number;
  httpPort: number;
  certificate: Certificate;
}

/** Runs deploy/nginx.conf with only its addresses and paths changed. */
export function startNginx({
  directory,
  gatewayUrl,
  httpsPort,
  httpPort,
  certificate,
}: NginxOptions): Daemon {
  const siteConfig = readFileSync('deploy/nginx.conf', 'utf8')
    .replace('127.0.0.1:8420', new URL(gatewayUrl).host)
    .replace('listen 443', `listen 127.0.0.1:${httpsPort}`)
    .replace('listen 80', `listen 127.0.0.1:${httpPort}`)
    .replace('/etc/ssl/calbus/fullchain.pem', certificate.certPath)
    .replace('/etc/ssl/calbus/privkey.pem', certificate.keyPath)
    .replaceAll('/var/log/nginx', directory);
  const tempPathDirectives = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (moduleName) => `${moduleName}_temp_path ${moduleName};`,
  );
  writeFileSync(
    join(directory, 'nginx.conf'),
    `daemon off; pid nginx.pid; events {} http { access_log calbus.log; ${tempPathDirectives.join(' ')}\n${siteConfig} }`,
  );
  return startDaemon('nginx', [
    '-p',
    directory,
    '-c',
    'nginx.conf',
    '-e',
    'stderr',
    '-g',
    'error_log stderr;',
  ]);
}
