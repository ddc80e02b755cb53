import type { ServiceEntryPoint, ServiceName } from '@calbus/runtime';

interface ServiceEntry {
  summary: string;
  /** Imports the service lazily, so that a process loads only the services that it runs. */
  importModule(): Promise<{ start: ServiceEntryPoint }>;
}

export const SERVICES: Record<ServiceName, ServiceEntry> = {
  gateway: { summary: 'Serve HTTP and sockets', importModule: () => import('@calbus/gateway') },
  fetcher: { summary: 'Download feeds', importModule: () => import('@calbus/fetcher') },
  parser: { summary: 'Read feeds into Postgres', importModule: () => import('@calbus/parser') },
  relay: { summary: 'Forward progress to the gateways', importModule: () => import('@calbus/relay') },
  scheduler: {
    summary: 'Start due refreshes, retries and lost jobs',
    importModule: () => import('@calbus/scheduler'),
  },
  notifier: { summary: 'Deliver changes to webhooks', importModule: () => import('@calbus/notifier') },
};

export const SERVICE_NAMES = Object.keys(SERVICES) as ServiceName[];
