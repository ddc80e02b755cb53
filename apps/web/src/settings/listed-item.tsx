import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { type ListSource, useListQuery } from './list-sources.ts';

interface Props<Row> {
  source: ListSource<Row>;
  id: string;
  children(row: Row): ReactNode;
}

/** Renders the current state of one row of `source`. A dialog's own props are fixed when it opens. */
export function ListedItem<Row extends { id: string }>({ source, id, children }: Props<Row>) {
  return (
    <QueryBoundary query={useListQuery(source)}>
      {(rows) => {
        const row = rows.find((candidate) => candidate.id === id);
        return row ? children(row) : <Text role="status">This has been deleted.</Text>;
      }}
    </QueryBoundary>
  );
}
