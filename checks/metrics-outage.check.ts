import { ApiClient, startCluster, waitUntil } from '@calbus/testkit';
import { afterAll, afterEach, expect, test } from 'vitest';

const cluster = await startCluster({ dedicatedPostgres: true });
const { api, postgres } = cluster;
afterAll(() => cluster.stop());

const getMetricsStatus = async (client) => (await client.get('/metrics')).status;
const waitForReadiness = (status) => waitUntil(async () => (await api.get('/readyz')).status === status);
afterEach(() => waitForReadiness(200));

async function createScraper() {
  const { id, token } = (await api.post('/v1/tokens', { name: 'Prometheus', scope: 'metrics' })).body;
  const client = new ApiClient(cluster.url, token);
  expect((await client.get('/metrics')).body).toMatch(/^calbus_database_up\{.*\} 1$/m);
  return { id, client };
}

const OUTAGES = {
  killed: () => postgres.kill().then(() => postgres.restart),
  suspended: () => postgres.pause(),
};

test.each(Object.keys(OUTAGES))(
  "/metrics serves only admins' tokens while Postgres is %s",
  async (outage) => {
    const user = await api.createUserClient();
    const revokedScraper = await createScraper();
    await api.delete(`/v1/tokens/${revokedScraper.id}`);
    const { client } = await createScraper();
    const endOutage = await OUTAGES[outage]();
    try {
      expect(await getMetricsStatus(client)).toBe(200);
      await waitForReadiness(503);
      const { body } = await client.get('/metrics');
      expect(body).toMatch(/^calbus_database_up\{.*\} 0$/m);
      expect(body).toMatch(/^calbus_process_memory_bytes\{service="parser"/m);
      expect(body).not.toContain('calbus_queue_depth{');
      const rejectedClients = [revokedScraper.client, user, new ApiClient(cluster.url, 'guess')];
      expect(await Promise.all(rejectedClients.map(getMetricsStatus))).toEqual([503, 503, 503]);
      expect(await getMetricsStatus(new ApiClient(cluster.url))).toBe(401);
      expect((await api.get('/v1/me')).status).toBe(503);
    } finally {
      await endOutage();
    }
  },
);

test('a gateway that has never been scraped accepts the token during an outage', async () => {
  const { client } = await createScraper();
  const gateway = await cluster.startService('gateway');
  await postgres.kill();
  const status = await getMetricsStatus(new ApiClient(gateway.url, client.token));
  await Promise.all([postgres.restart(), gateway.kill()]);
  expect(status).toBe(200);
});

test('a token that is revoked without an event is rejected after the outage, and during the next', async () => {
  const { id, client } = await createScraper();
  await postgres.restart();
  await waitUntil(() => cluster.database.db.deleteFrom('tokens').where('id', '=', id).execute());
  await waitUntil(async () => (await getMetricsStatus(client)) === 401);
  await postgres.kill();
  const status = await getMetricsStatus(client);
  await postgres.restart();
  expect(status).toBe(503);
});
