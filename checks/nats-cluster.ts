import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findOrInstallNats } from '@calbus/private-servers';
import { createCertificate, findFreePorts, waitUntil } from '@calbus/testkit';
import { nkeys } from '@nats-io/transport-node';
import { type Daemon, startDaemon } from './processes.ts';

type KeyPair = ReturnType<typeof nkeys.createUser>;

const encodeJwtPart = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url');

function signJwt(issuer: KeyPair, subject: KeyPair, nats: object): string {
  const claims = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { ...nats, version: 2 } };
  const signingInput = `${encodeJwtPart({ typ: 'JWT', alg: 'ed25519-nkey' })}.${encodeJwtPart(claims)}`;
  return `${signingInput}.${Buffer.from(issuer.sign(Buffer.from(signingInput))).toString('base64url')}`;
}

/**
 * Creates an operator, a system account, and a JetStream account with one user, as `nsc` does.
 * Writes the user's credentials to `credsFile` and returns the server configuration.
 */
function createAccounts(credsFile: string): object {
  const [operator, user] = [nkeys.createOperator(), nkeys.createUser()];
  const [systemAccount, account] = [nkeys.createAccount(), nkeys.createAccount()];
  const messageLimits = { subs: -1, data: -1, payload: -1 };
  const storageLimits = { disk_storage: -1, streams: -1, consumer: -1 };
  const formatCredsBlock = (name: string, text: unknown): string =>
    `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n\n`;
  writeFileSync(
    credsFile,
    formatCredsBlock('NATS USER JWT', signJwt(account, user, { type: 'user', ...messageLimits })) +
      formatCredsBlock('USER NKEY SEED', Buffer.from(user.getSeed())),
  );
  return {
    operator: signJwt(operator, operator, { type: 'operator' }),
    system_account: systemAccount.getPublicKey(),
    resolver: 'MEMORY',
    resolver_preload: {
      [systemAccount.getPublicKey()]: signJwt(operator, systemAccount, { type: 'account' }),
      [account.getPublicKey()]: signJwt(operator, account, {
        type: 'account',
        limits: { ...messageLimits, ...storageLimits, conn: -1 },
      }),
    },
  };
}

export interface NatsCluster {
  /** The calbus settings that connect to the cluster. */
  env: Record<string, string>;
  nodes: Map<string, Daemon>;
  startNode(name: string): void;
}

/** Starts three nodes on loopback that require TLS, a client certificate and a credentials file. */
export async function startNatsCluster(directory: string): Promise<NatsCluster> {
  const { executablePath, env } = await findOrInstallNats(console.error);
  const ports = await findFreePorts(6);
  const addresses = ports.map((port) => `127.0.0.1:${port}`);
  const [clientAddresses, routes] = [addresses.slice(0, 3), addresses.slice(3)];
  const [serverCertificate, clientCertificate] = [
    createCertificate(directory, 'server'),
    createCertificate(directory, 'client'),
  ];
  const credsFile = join(directory, 'calbus.creds');
  const accountConfig = createAccounts(credsFile);
  const nodes = new Map<string, Daemon>();
  const startNode = (name: string): void =>
    void nodes.set(name, startDaemon(executablePath, ['--config', `${name}.conf`], { cwd: directory, env }));

  for (const [index, listen] of clientAddresses.entries()) {
    const name = `node${index}`;
    const config = {
      ...accountConfig,
      server_name: name,
      listen,
      tls: {
        cert_file: serverCertificate.certPath,
        key_file: serverCertificate.keyPath,
        ca_file: clientCertificate.certPath,
        verify: true,
        timeout: 10,
      },
      jetstream: { store_dir: name },
      cluster: { name: 'calbus', listen: routes[index], routes: routes.map((route) => `nats://${route}`) },
    };
    writeFileSync(join(directory, `${name}.conf`), JSON.stringify(config, null, 2));
    startNode(name);
  }
  const getOutput = (): string => [...nodes.values()].map((node) => node.getOutput()).join('');
  await waitUntil(() => /metadata leader/.test(getOutput())).catch(() =>
    Promise.reject(new Error(getOutput())),
  );
  return {
    nodes,
    startNode,
    env: {
      NATS_URL: clientAddresses.map((address) => `tls://${address}`).join(','),
      CALBUS_NATS_REPLICAS: '3',
      CALBUS_NATS_CREDS_FILE: credsFile,
      CALBUS_NATS_CA_FILE: serverCertificate.certPath,
      CALBUS_NATS_CERT_FILE: clientCertificate.certPath,
      CALBUS_NATS_KEY_FILE: clientCertificate.keyPath,
    },
  };
}
