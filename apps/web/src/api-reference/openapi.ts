// The subset of OpenAPI 3.1 that the API reference renders.

export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

interface Body {
  content?: Record<string, { schema?: Schema }>;
}

export interface Endpoint {
  method: string;
  path: string;
  operationId?: string;
  summary?: string;
  description?: string;
  tags?: string[];
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema?: Schema }[];
  requestBody?: Body;
  responses?: Record<string, Body & { description: string }>;
}

export interface OpenApi {
  paths: Record<string, Record<string, Omit<Endpoint, 'method' | 'path'>>>;
  components?: { schemas?: Record<string, Schema> };
}

export const listEndpoints = ({ paths }: OpenApi): Endpoint[] =>
  Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      path,
      method: method.toUpperCase(),
    })),
  );

/** Returns the endpoints that have each word of `searchText` in their route, name, summary or error codes. */
export function searchEndpoints(endpoints: Endpoint[], searchText: string): Endpoint[] {
  const words = searchText.toLowerCase().split(/\s+/);
  return endpoints.filter(({ method, path, operationId, summary, responses = {} }) => {
    const text = `${method} ${path} ${operationId} ${summary}`.toLowerCase();
    const hasErrorCode = (word: string) =>
      Object.values(responses).some(({ description }) => description.includes(`- \`${word}\``));
    return words.every((word) => text.includes(word) || hasErrorCode(word));
  });
}

const getRefName = ($ref: string): string => $ref.slice($ref.lastIndexOf('/') + 1);

export function formatSchemaType(schema: Schema): string {
  const variants = schema.anyOf ?? schema.oneOf;
  if (schema.$ref) return getRefName(schema.$ref);
  if (variants) return [...new Set(variants.map(formatSchemaType))].join(' | ');
  if (schema.items) return `${formatSchemaType(schema.items).replace(/.* .*/, '($&)')}[]`;
  const values = 'const' in schema ? [schema.const] : schema.enum;
  return (values?.map((value) => JSON.stringify(value)) ?? [schema.type ?? 'any'].flat()).join(' | ');
}

/** Returns the first object schema that `schema` resolves to through `$ref`, `anyOf`, `oneOf` or `items`. */
export function findObjectSchema(schema: Schema | undefined, document: OpenApi): Schema | undefined {
  if (!schema || schema.properties) return schema;
  const candidates = schema.$ref
    ? [document.components?.schemas?.[getRefName(schema.$ref)]]
    : (schema.anyOf ?? schema.oneOf ?? [schema.items]);
  return candidates.map((candidate) => findObjectSchema(candidate, document)).find(Boolean);
}
