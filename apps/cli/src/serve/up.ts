import { lockDataDir, startNats, startPostgres } from '@calbus/private-servers';
import type { Budget, Settings } from '@calbus/runtime';
import { createBanner } from './banner.ts';
import { readOrGenerateSecret, writeLocalServerFile } from './local-files.ts';
import type { ServiceLifecycle } from './service-lifecycle.ts';
import { SERVICE_NAMES, SERVICES } from './services.ts';
import { superviseServer } from './supervise-server.ts';

export async function startAllServices(
  lifecycle: ServiceLifecycle,
  baseSettings: Settings,
  budget: Budget,
): Promise<void> {
  const { CALBUS_DATA_DIR: dataDir } = baseSettings;
  if (!baseSettings.NATS_URL || !baseSettings.DATABASE_URL) await lockDataDir(dataDir);
  const [NATS_URL, DATABASE_URL] = await Promise.all([
    baseSettings.NATS_URL ?? superviseServer('NATS', () => startNats({ dataDir }), lifecycle),
    baseSettings.DATABASE_URL ?? superviseServer('Postgres', () => startPostgres({ dataDir }), lifecycle),
    // Imports the service modules while the servers start.
    ...Object.values(SERVICES).map(({ importModule }) => importModule()),
  ]);
  const adminToken = readOrGenerateSecret(dataDir, 'admin-token', baseSettings.CALBUS_ADMIN_TOKEN);
  const secret = readOrGenerateSecret(dataDir, 'secret', baseSettings.CALBUS_SECRET?.join(','));
  const token = adminToken.value;
  const settings = {
    ...baseSettings,
    NATS_URL,
    DATABASE_URL,
    CALBUS_ADMIN_TOKEN: token,
    CALBUS_SECRET: secret.value.split(','),
  };

  // The scheduler starts first: it validates CALBUS_SECRET against the database before a fetcher can fail a job
  // with a missing key.
  await lifecycle.startService('scheduler', settings, budget);
  // Saved after that validation, which rejects a generated secret if the stored one is lost.
  for (const { save } of [secret, adminToken]) save?.();
  // The gateway starts last, so that its readiness implies that jobs can run.
  const workerNames = SERVICE_NAMES.filter((name) => name !== 'scheduler' && name !== 'gateway');
  await Promise.all(workerNames.map((name) => lifecycle.startService(name, settings, budget)));
  const { url = '' } = await lifecycle.startService('gateway', settings, budget);
  lifecycle.addCleanupHook(writeLocalServerFile(dataDir, { url, token }));
  console.log(await createBanner({ url, token }));
}
