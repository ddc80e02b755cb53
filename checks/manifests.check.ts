// Requires docker-compose, kustomize and promtool on PATH, but no container engine and no cluster.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { calculateBudget, readSettings, Settings } from '@calbus/runtime';
import {
  createGoogleFeed,
  createTempDir,
  findFreePorts,
  startCluster,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { runProgram } from './processes.ts';

const SERVICES = ['gateway', 'fetcher', 'parser', 'relay', 'scheduler', 'notifier'];
const tempDir = createTempDir();
const feedServer = await startFeedServer();
const cluster = await startCluster(Object.fromEntries(SERVICES.map((name) => [`${name}s`, 0])));
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]).then(tempDir.remove));

for (const path of ['docker-compose.yml', 'deploy'])
  cpSync(path, join(tempDir.path, path), { recursive: true });
const renderComposeConfig = () =>
  runProgram('docker-compose', ['config', '--format', 'json'], { cwd: tempDir.path });
let composeConfig: { services: object };
let metricsText: string;

test('Compose requires its secrets, publishes ports only on loopback, and isolates fetchers from Postgres', async () => {
  await expect(renderComposeConfig()).rejects.toThrow('new-secrets.sh');
  await runProgram('sh', ['deploy/new-secrets.sh'], { cwd: tempDir.path });
  composeConfig = JSON.parse(await renderComposeConfig());
  await runProgram('sh', ['deploy/new-secrets.sh'], { cwd: tempDir.path });
  expect(JSON.parse(await renderComposeConfig())).toEqual(composeConfig);

  const { fetcher, postgres } = composeConfig.services;
  const publishedPorts = Object.entries(composeConfig.services).flatMap(([name, { ports = [] }]) =>
    ports.map((port) => `${name} ${port.host_ip}`),
  );
  expect(publishedPorts).toEqual(['gateway 127.0.0.1', 'jaeger 127.0.0.1']);
  expect(Object.keys(fetcher.networks).filter((name) => name in postgres.networks)).toEqual([]);
  expect(JSON.stringify(fetcher)).not.toContain(postgres.environment.POSTGRES_PASSWORD);
});

test('the services sync a feed with only the secrets that Compose passes to each', async () => {
  const ports = await findFreePorts(SERVICES.length);
  const [gateway] = await Promise.all(
    SERVICES.map(async (name, index) => {
      const { command, environment } = composeConfig.services[name];
      const omittedSecrets = ['DATABASE_URL', 'CALBUS_SECRET', 'CALBUS_ADMIN_TOKEN'].filter(
        (key) => !environment[key],
      );
      const env = Object.fromEntries(omittedSecrets.map((key) => [key, undefined]));
      const service = await cluster.startService(command[0], { ...env, CALBUS_HEALTH_PORT: ports[index] });
      await waitUntil(async () => (await fetch(`http://127.0.0.1:${ports[index]}/readyz`)).ok);
      return service;
    }),
  );
  const api = Object.assign(cluster.api, { url: gateway.url });
  const { url } = feedServer.serveFeed(503, createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]));
  expect((await api.addAndSyncCalendar({ url })).job.state).toBe('done');
  await api.get('/v1/calendars/none');
  metricsText = (await api.get('/metrics')).body;
});

test('the Kubernetes manifests build, and reference only existing settings', async () => {
  const manifests = await runProgram('kustomize', ['build', 'deploy/kubernetes']);
  expect(manifests.match(/readinessProbe/g)).toHaveLength(SERVICES.length);
  const settingNames = `${manifests}${JSON.stringify(composeConfig)}`.match(/CALBUS_\w+/g);
  expect(Object.keys(Settings.shape)).toEqual(expect.arrayContaining(settingNames));
});

/** Returns each Deployment's memory limit, its maximum pod count during a rollout, and the budget of one pod. */
async function loadPodBudgets() {
  const manifests = await runProgram('kustomize', ['build', 'deploy/kubernetes']);
  const resourcesByKind = Object.groupBy(
    parseAllDocuments(manifests).map((document) => document.toJS()),
    ({ kind }) => kind,
  );
  return resourcesByKind.Deployment.map(({ metadata: { name }, spec }) => {
    const [{ args, env, resources }] = spec.template.spec.containers;
    const [, amount, unit] = /^(\d+)(Mi|Gi)$/.exec(resources.limits.memory);
    const limitMb = amount * (unit === 'Gi' ? 1024 : 1);
    const getValue = ({ value, valueFrom }) =>
      valueFrom?.resourceFieldRef?.resource === 'limits.memory' ? String(limitMb) : value;
    const settings = readSettings({
      ...resourcesByKind.ConfigMap[0].data,
      ...Object.fromEntries(env.map((variable) => [variable.name, getValue(variable)])),
    });
    const scaledObject = resourcesByKind.ScaledObject.find(({ spec }) => spec.scaleTargetRef.name === name);
    const podCount =
      (scaledObject?.spec.maxReplicaCount ?? spec.replicas) + spec.strategy.rollingUpdate.maxSurge;
    return { name, limitMb, podCount, ...calculateBudget(args, settings) };
  });
}

test("at full scale and during a rollout, the pods fit Postgres's default connection limit", async () => {
  const [maxConnections, superuserReservedConnections] = [100, 3];
  const connectionCount = (await loadPodBudgets()).reduce(
    (sum, { podCount, peakConnectionCount }) => sum + podCount * peakConnectionCount,
    0,
  );
  expect(connectionCount).toBeLessThanOrEqual(maxConnections - superuserReservedConnections);
  expect(readFileSync('docs/deploying.md', 'utf8')).toContain(`${connectionCount} during a rollout`);
});

test("every pod's threads reach their heap limits below the pod's memory limit", async () => {
  const podBudgets = await loadPodBudgets();
  expect(podBudgets).toHaveLength(SERVICES.length);
  expect(podBudgets.filter(({ peakMemoryMb, limitMb }) => peakMemoryMb > limitMb)).toEqual([]);
});

test('the alerts pass their tests, and the alerts and dashboard reference only existing metrics', async () => {
  await runProgram('promtool', ['test', 'rules', 'deploy/monitoring/alerts.test.yml']);
  const monitoringConfigs = ['alerts.yml', 'dashboard.json'].map((name) =>
    readFileSync(`deploy/monitoring/${name}`, 'utf8'),
  );
  const metricNames = [...new Set(monitoringConfigs.join().match(/calbus_\w+/g))];
  // calbus_dead_letters_total is exported only after a job has lost five workers.
  expect(metricNames.filter((name) => !metricsText.includes(`\n${name}{`))).toEqual([
    'calbus_dead_letters_total',
  ]);
});
