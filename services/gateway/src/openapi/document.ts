import { type Operation, type OperationName, operations } from '@calbus/protocol';
import { SESSION_COOKIE } from '../http/authentication.ts';
import { buildErrorResponses, Problem } from './error-responses.ts';
import { buildNonOperationPaths } from './non-operation-paths.ts';
import { buildOperationObject, mergeOperationObjects } from './operation-object.ts';
import { listRouteErrors } from './route-errors.ts';
import { SchemaRegistry } from './schema-registry.ts';

type Paths = ReturnType<typeof buildNonOperationPaths>;

const listOperationObjects = (paths: Paths) =>
  Object.values(paths).flatMap((methods) => Object.values(methods));

export function buildOpenApiDocument(serverUrl: string): object {
  const schemas = new SchemaRegistry();
  const paths: Paths = {};
  for (const [name, operation] of Object.entries<Operation>(operations)) {
    const path = operation.path.replace(/:(\w+)/g, '{$1}');
    const method = operation.method.toLowerCase();
    const existingEntry = paths[path]?.[method];
    const entry = buildOperationObject(name, operation, schemas);
    paths[path] = {
      ...paths[path],
      [method]: existingEntry ? mergeOperationObjects(existingEntry, entry) : entry,
    };
  }
  for (const { operationId, responses } of listOperationObjects(paths))
    Object.assign(responses, buildErrorResponses(listRouteErrors(operationId as OperationName)));
  Object.assign(paths, buildNonOperationPaths(schemas));
  const problemContent = { 'application/problem+json': { schema: schemas.toJsonSchema(Problem, 'output') } };
  for (const { responses } of listOperationObjects(paths))
    responses.default = { description: 'An RFC 9457 problem', content: problemContent };

  return {
    openapi: '3.1.0',
    info: { title: 'calbus', version: '1', license: { name: 'MIT', identifier: 'MIT' } },
    servers: [{ url: serverUrl }],
    security: [{ token: [] }, { session: [] }],
    paths,
    components: {
      schemas: schemas.namedSchemas,
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer' },
        session: { type: 'apiKey', in: 'cookie', name: SESSION_COOKIE },
      },
    },
  };
}
