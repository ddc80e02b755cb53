import { Box, Code, Text } from '@mantine/core';
import { InlineMarkdown } from './markdown.tsx';
import { findObjectSchema, formatSchemaType, type OpenApi, type Schema } from './openapi.ts';

const MAX_DEPTH = 4;

interface Props {
  schema: Schema | undefined;
  document: OpenApi;
  isRequestSchema: boolean;
  depth?: number;
}

export function SchemaFields({ schema, depth = 0, ...commonProps }: Props) {
  const objectSchema = findObjectSchema(schema, commonProps.document);
  if (!objectSchema?.properties || depth === MAX_DEPTH) return null;
  return (
    <Box className="api-fields">
      {Object.entries(objectSchema.properties).map(([name, field]) => (
        <div key={name}>
          <Text size="xs" py={3}>
            <Code>{name}</Code>{' '}
            <Text span inherit c="dimmed">
              {formatSchemaType(field)}
              {commonProps.isRequestSchema && objectSchema.required?.includes(name) && ', required'}
              {commonProps.isRequestSchema &&
                field.default !== undefined &&
                `, default ${JSON.stringify(field.default)}`}
            </Text>
            {field.description && <InlineMarkdown text={` · ${field.description}`} />}
          </Text>
          <SchemaFields {...commonProps} schema={field} depth={depth + 1} />
        </div>
      ))}
    </Box>
  );
}
