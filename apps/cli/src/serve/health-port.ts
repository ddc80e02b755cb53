import { once } from 'node:events';
import { createServer } from 'node:http';
import { type Settings, SetupError } from '@calbus/runtime';
import type { ServiceLifecycle } from './service-lifecycle.ts';

/** Serves liveness and readiness probes on CALBUS_HEALTH_PORT, since a worker has no other listening port. */
export async function serveHealthPort(settings: Settings, lifecycle: ServiceLifecycle): Promise<void> {
  const { CALBUS_HOST: host, CALBUS_HEALTH_PORT: port } = settings;
  if (port === undefined) return;

  async function getProbeResponse(path: string | undefined): Promise<[number, string]> {
    if (path === '/healthz') return [200, 'ok'];
    if (path !== '/readyz') return [404, 'not_found'];
    return (await lifecycle.isReady()) ? [200, 'ready'] : [503, 'unavailable'];
  }

  const server = createServer(async (request, response) => {
    const [statusCode, status] = await getProbeResponse(request.url?.split('?')[0]);
    response.writeHead(statusCode, { 'content-type': 'application/json' }).end(JSON.stringify({ status }));
  });
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw new SetupError(`Cannot listen on ${host}:${port} (${error.code}). Change CALBUS_HEALTH_PORT.`);
  });
}
