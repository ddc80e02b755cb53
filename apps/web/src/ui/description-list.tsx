import { Box, Text } from '@mantine/core';
import { Fragment, type ReactNode } from 'react';

/** Renders `items` as name-value pairs, omitting those with a falsy value. */
export function DescriptionList({ items }: { items: Record<string, ReactNode> }) {
  return (
    <Box component="dl" className="description-list">
      {Object.entries(items)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <Fragment key={name}>
            <Text component="dt" c="dimmed">
              {name}
            </Text>
            <Text component="dd">{value}</Text>
          </Fragment>
        ))}
    </Box>
  );
}
