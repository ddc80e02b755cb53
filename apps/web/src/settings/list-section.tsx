import type { ReactNode } from 'react';
import { type Column, PagedTable } from '../ui/paged-table.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { Section } from '../ui/section.tsx';
import { type ListSource, useListQuery } from './list-sources.ts';

interface Props<Row> {
  title: string;
  description: string;
  addButton: ReactNode;
  source: ListSource<Row>;
  columns: Column<Row>[];
  emptyState?: ReactNode;
}

export function ListSection<Row extends { id: string }>({
  title,
  description,
  addButton,
  source,
  columns,
  emptyState,
}: Props<Row>) {
  const query = useListQuery(source);
  return (
    <Section title={title} description={description} actions={addButton}>
      <QueryBoundary query={query}>
        {(rows) =>
          rows.length > 0 ? (
            <PagedTable label={title} rows={rows} columns={columns} getRowKey={({ id }) => id} />
          ) : (
            emptyState
          )
        }
      </QueryBoundary>
    </Section>
  );
}
