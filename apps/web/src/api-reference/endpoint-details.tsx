import { Code, Stack, Text } from '@mantine/core';
import { EndpointErrors } from './endpoint-errors.tsx';
import { Markdown } from './markdown.tsx';
import type { Endpoint, OpenApi, Schema } from './openapi.ts';
import { SchemaFields } from './schema-fields.tsx';

function getSchemaSections({
  parameters = [],
  requestBody,
  responses = {},
}: Endpoint): [string, Schema | undefined][] {
  const parametersSchema: Schema = {
    properties: Object.fromEntries(
      parameters.map(({ name, in: location, description, schema }) => [
        location === 'header' ? `${name} (header)` : name,
        { description, ...schema },
      ]),
    ),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  };
  const toBodySections = (label: string, content: Record<string, { schema?: Schema }> | undefined) =>
    Object.entries(content ?? { 'no content': { schema: undefined } }).map(
      ([mediaType, { schema }]): [string, Schema | undefined] => [`${label}, ${mediaType}`, schema],
    );
  return [
    ...(parameters.length > 0 ? [['Parameters', parametersSchema] satisfies [string, Schema]] : []),
    ...(requestBody ? toBodySections('Body', requestBody.content) : []),
    ...Object.entries(responses).flatMap(([status, { content }]) =>
      Number(status) < 400 ? toBodySections(`Reply ${status}`, content) : [],
    ),
  ];
}

export function EndpointDetails({ endpoint, document }: { endpoint: Endpoint; document: OpenApi }) {
  return (
    <Stack>
      <Text size="xs" c="dimmed">
        Operation <Code>{endpoint.operationId}</Code>
      </Text>
      {endpoint.description && <Markdown text={endpoint.description} />}
      {getSchemaSections(endpoint).map(([title, schema]) => (
        <div key={title}>
          <Text fw={600} mb={4}>
            {title}
          </Text>
          <SchemaFields schema={schema} document={document} isRequestSchema={!title.startsWith('Reply')} />
        </div>
      ))}
      <EndpointErrors endpoint={endpoint} />
    </Stack>
  );
}
