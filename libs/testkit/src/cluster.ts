import { randomBytes } from 'node:crypto';
import { ApiClient } from './api-client.ts';
import { CalbusProcess, type Env } from './calbus-process.ts';
import { createDatabase, type TestDatabase } from './database.ts';
import { startTestNats, startTestPostgres, type TestNats, type TestServer } from './servers.ts';
import { createTempDir } from './temp-dir.ts';

const DEFAULT_PROCESS_COUNTS = { gateway: 1, fetcher: 1, parser: 1, relay: 1, scheduler: 1, notifier: 0 };

export type ServiceName = keyof typeof DEFAULT_PROCESS_COUNTS;

/** If any count is set, the services run as separate processes. The default count is 1, or 0 for `notifiers`. */
export interface ClusterOptions extends Partial<Record<`${ServiceName}s`, number>> {
  env?: Env;
  /** Starts a separate Postgres, for fault injection or benchmarks. Outside Vitest it is the default, and durable. */
  dedicatedPostgres?: boolean;
  /** If false, the database is empty and the services run the migrations. */
  migrated?: boolean;
}

export interface Cluster extends Record<`${ServiceName}s`, CalbusProcess[]> {
  /** The first gateway's URL. `token` is the admin token, and `api` uses both. */
  url: string;
  token: string;
  api: ApiClient;
  /** The environment variables of the processes. */
  env: Env;
  nats: TestNats;
  /** Undefined unless `dedicatedPostgres` is true. */
  postgres: TestServer | undefined;
  database: TestDatabase;
  /** All processes. A `calbus up` process is in no other list. */
  processes: CalbusProcess[];
  /** Starts an additional process and waits until it is ready. */
  startService(service: ServiceName | 'up', env?: Env): Promise<CalbusProcess>;
  /** Returns the concatenated stdout and stderr of all processes. */
  getOutput(): string;
  stop(): Promise<void>;
}

/** Runs the built services with a new NATS server and database: as one `calbus up`, unless a count is set. */
export async function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  const isInVitest = Boolean(process.env.TESTKIT_POSTGRES_URL);
  const { dedicatedPostgres = !isInVitest, migrated } = options;
  const postgres = dedicatedPostgres ? await startTestPostgres({ durable: !isInVitest }) : undefined;
  const [nats, database] = await Promise.all([
    startTestNats(),
    createDatabase({ migrated, serverUrl: postgres?.url }),
  ]);
  const dataDir = createTempDir();
  const env: Env = {
    NATS_URL: nats.url,
    DATABASE_URL: database.url,
    CALBUS_DATA_DIR: dataDir.path,
    CALBUS_PORT: 0,
    CALBUS_ADMIN_TOKEN: randomBytes(24).toString('hex'),
    CALBUS_SECRET: randomBytes(32).toString('hex'),
    CALBUS_ALLOW_NETWORKS: '127.0.0.0/8',
    OTEL_NODE_RESOURCE_DETECTORS: 'env',
    ...options.env,
  };
  const token = String(env.CALBUS_ADMIN_TOKEN);
  const processes: CalbusProcess[] = [];
  const processesByService = {
    gateways: [],
    fetchers: [],
    parsers: [],
    relays: [],
    schedulers: [],
    notifiers: [],
  };

  function startService(service: ServiceName | 'up', envOverrides: Env = {}): Promise<CalbusProcess> {
    const serviceProcess = new CalbusProcess([service], { ...env, ...envOverrides });
    processes.push(serviceProcess);
    if (service !== 'up') (processesByService[`${service}s`] as CalbusProcess[]).push(serviceProcess);
    return serviceProcess.waitUntilReady();
  }

  async function stop(): Promise<void> {
    await Promise.all(processes.map((calbusProcess) => calbusProcess.kill()));
    await Promise.all([nats.stop(), postgres ? database.db.destroy().then(postgres.stop) : database.drop()]);
    dataDir.remove();
  }

  try {
    await Promise.all(listCommands(options).map((service) => startService(service)));
  } catch (error) {
    await stop();
    throw error;
  }
  const url = processes[0]?.url ?? '';
  const getOutput = (): string =>
    processes.map((calbusProcess) => calbusProcess.stdout + calbusProcess.stderr).join('');
  return {
    ...processesByService,
    url,
    token,
    api: new ApiClient(url, token),
    env,
    nats,
    postgres,
    database,
    processes,
    startService,
    getOutput,
    stop,
  };
}

function listCommands(options: ClusterOptions): (ServiceName | 'up')[] {
  const services = Object.keys(DEFAULT_PROCESS_COUNTS) as ServiceName[];
  if (services.every((service) => options[`${service}s`] === undefined)) return ['up'];
  return services.flatMap((service) =>
    Array(options[`${service}s`] ?? DEFAULT_PROCESS_COUNTS[service]).fill(service),
  );
}
