import { Anchor, Code } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { SearchInput } from '../ui/search-input.tsx';
import { Section } from '../ui/section.tsx';
import { EndpointList } from './endpoint-list.tsx';
import type { OpenApi } from './openapi.ts';

export function ApiReference() {
  const openApiQuery = useQuery({
    queryKey: ['openapi'],
    queryFn: () => api.request<OpenApi>('GET', '/openapi.json'),
  });
  const [searchText, setSearchText] = useInputState('');
  const description = (
    <>
      Send <Code>Authorization: Bearer TOKEN</Code>. Tools can read{' '}
      <Anchor href="/openapi.json" inherit underline="always">
        openapi.json
      </Anchor>
      .
    </>
  );
  return (
    <Section
      title="API reference"
      description={description}
      actions={<SearchInput label="Find a route" value={searchText} onChange={setSearchText} />}
    >
      <QueryBoundary query={openApiQuery}>
        {(document) => <EndpointList document={document} searchText={searchText} />}
      </QueryBoundary>
    </Section>
  );
}
