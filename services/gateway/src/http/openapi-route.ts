import type { FastifyInstance } from 'fastify';
import type { Context } from '../context.ts';
import { buildOpenApiDocument } from '../openapi/document.ts';

export function registerOpenApiRoute(app: FastifyInstance, context: Context): void {
  let documentJson: string | undefined;
  app.get('/openapi.json', (_request, reply) => {
    documentJson ??= JSON.stringify(buildOpenApiDocument(context.publicUrl));
    return reply.type('application/json').send(documentJson);
  });
}
