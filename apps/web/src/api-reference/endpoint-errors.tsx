import { Box, Group, Text } from '@mantine/core';
import { InlineMarkdown, parseListItems } from './markdown.tsx';
import type { Endpoint } from './openapi.ts';

export function EndpointErrors({ endpoint: { responses = {} } }: { endpoint: Endpoint }) {
  const errors = Object.entries(responses)
    .filter(([status]) => Number(status) >= 400)
    .flatMap(([status, { description }]) => parseListItems(description).map((text) => ({ status, text })));
  if (errors.length === 0) return null;
  return (
    <div>
      <Text fw={600} mb={4}>
        Errors, application/problem+json
      </Text>
      <Box component="ul" aria-label="Errors" className="api-fields" m={0}>
        {errors.map(({ status, text }) => (
          <Group component="li" key={status + text} gap="xs" wrap="nowrap" align="baseline" py={3}>
            <Text size="xs" c="dimmed" flex="none" className="tabular-numbers">
              {status}
            </Text>
            <Text size="xs" miw={0}>
              <InlineMarkdown text={text} />
            </Text>
          </Group>
        ))}
      </Box>
    </div>
  );
}
