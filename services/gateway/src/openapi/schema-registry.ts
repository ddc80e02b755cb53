import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

function removeUnsuitableConstraints(
  { jsonSchema }: { jsonSchema: JsonSchema },
  io: 'input' | 'output',
): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  // Many validators do not support Unicode property escapes, and would reject every name.
  if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
  // Responses may gain fields, which a generated client must not reject.
  if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
}

/** Converts Zod schemas to JSON Schema, and collects the named ones for `components.schemas`. */
export class SchemaRegistry {
  readonly namedSchemas: Record<string, JsonSchema> = {};

  /** Input may omit fields that have defaults, so a named schema's input form is registered as `NameInput`. */
  toJsonSchema(schema: z.ZodType, io: 'input' | 'output'): JsonSchema {
    const suffix = io === 'input' ? 'Input' : '';
    const wrapperSchema = z.toJSONSchema(z.object({ schema }), {
      io,
      override: (context) => removeUnsuitableConstraints(context, io),
    });
    const { properties, $defs = {} } = JSON.parse(JSON.stringify(wrapperSchema), (key, value) =>
      key === '$ref' ? value.replace('$defs', 'components/schemas') + suffix : value,
    );
    for (const [name, definition] of Object.entries<JsonSchema>($defs))
      this.namedSchemas[name + suffix] = definition;
    return properties.schema;
  }
}
