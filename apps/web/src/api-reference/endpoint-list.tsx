import { Accordion, Badge, Group, Text } from '@mantine/core';
import { SearchX } from 'lucide-react';
import { useState } from 'react';
import { EmptyState } from '../ui/empty-state.tsx';
import { EndpointDetails } from './endpoint-details.tsx';
import { listEndpoints, type OpenApi, searchEndpoints } from './openapi.ts';

const METHOD_COLORS: Record<string, string> = { GET: 'brand', POST: 'green', DELETE: 'red' };

export function EndpointList({ document, searchText }: { document: OpenApi; searchText: string }) {
  const [expandedKey, setExpandedKey] = useState<string | null>(null);
  const endpoints = searchEndpoints(listEndpoints(document), searchText);
  if (endpoints.length === 0) {
    return (
      <div role="status">
        <EmptyState Icon={SearchX} title="No route matches">
          Search by path, method, operation name or error code.
        </EmptyState>
      </div>
    );
  }
  return (
    <Accordion value={expandedKey} onChange={setExpandedKey} transitionDuration={0}>
      {endpoints.map((endpoint) => {
        const { method, path, summary } = endpoint;
        return (
          <Accordion.Item key={method + path} value={method + path}>
            <Accordion.Control>
              <Group gap="sm" component="span">
                <Badge component="span" w={66} color={METHOD_COLORS[method] ?? 'yellow'}>
                  {method}
                </Badge>
                <Text span ff="monospace" fz={13} miw={0}>
                  {path}
                </Text>
                <Text span c="dimmed">
                  {summary}
                </Text>
              </Group>
            </Accordion.Control>
            <Accordion.Panel>
              {expandedKey === method + path && <EndpointDetails endpoint={endpoint} document={document} />}
            </Accordion.Panel>
          </Accordion.Item>
        );
      })}
    </Accordion>
  );
}
