import { createUnavailableError } from '@calbus/protocol';
import type { FastifyInstance } from 'fastify';
import type { Context } from '../context.ts';

export function registerHealthRoutes(app: FastifyInstance, { health }: Context): void {
  app.get('/healthz', async () => ({ status: 'ok' }));
  app.get('/readyz', async () => {
    if (!health.isDatabaseUp) throw createUnavailableError('database');
    if (!health.isBusUp) throw createUnavailableError('bus');
    return { status: 'ready' };
  });
}
