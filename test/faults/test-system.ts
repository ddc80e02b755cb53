import { createDatabase, startCluster, startTcpProxy, startTestPostgres } from '@calbus/testkit';
import { sql } from 'kysely';

const SERVICES = [
  'gateway',
  'gateway',
  'fetcher',
  'fetcher',
  'parser',
  'parser',
  'relay',
  'scheduler',
  'notifier',
];

/** Starts each service as a process, connected to NATS and a durable Postgres through TCP proxies. */
export async function startTestSystem() {
  const postgres = await startTestPostgres({ durable: true });
  const database = await createDatabase({ serverUrl: postgres.url });
  const cluster = await startCluster({ gateways: 0, fetchers: 0, parsers: 0, relays: 0, schedulers: 0 });
  const proxies = {
    nats: await startTcpProxy(cluster.nats.url),
    postgres: await startTcpProxy(database.url),
  };
  const env = { NATS_URL: proxies.nats.url, DATABASE_URL: proxies.postgres.url };
  await Promise.all(SERVICES.map((service) => cluster.startService(service, env)));

  // A trigger records each update that completes a job or modifies a completed job.
  await sql`
    create table job_completion_writes (job_id uuid);
    create function record_completion_write() returns trigger language plpgsql as
      'begin insert into job_completion_writes values (new.id); return null; end';
    create trigger record_completion_write after update on jobs for each row
      when (new.ended_at is not null or old.ended_at is not null) execute function record_completion_write();
  `.execute(database.db);

  async function stop() {
    await cluster.stop();
    for (const proxy of Object.values(proxies)) proxy.stop();
    await database.db.destroy();
    await postgres.stop();
  }

  return { cluster, postgres, proxies, db: database.db, stop };
}
