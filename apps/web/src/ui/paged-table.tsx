import { Table, VisuallyHidden } from '@mantine/core';
import type { ReactNode } from 'react';
import { usePagination } from './use-pagination.tsx';

export interface Column<Row> {
  title: string;
  renderCell(row: Row): ReactNode;
  /** The single `wide` column fills the remaining width. An `actions` column's title is for screen readers only. */
  kind?: 'wide' | 'number' | 'actions';
  isHiddenOnMobile?: boolean;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  getRowKey(row: Row, index: number): string | number;
  pageSize?: number;
}

const CELL_CLASS_NAMES = {
  wide: 'wide-cell',
  number: 'number-cell',
  actions: 'number-cell',
  text: 'text-cell',
};

const getCellProps = <Row,>({ kind, isHiddenOnMobile }: Column<Row>) => ({
  className: CELL_CLASS_NAMES[kind ?? 'text'],
  visibleFrom: isHiddenOnMobile ? 'sm' : undefined,
});

/** Renders one page of `rows`, so that the rendering cost is independent of the row count. */
export function PagedTable<Row>({ label, rows, columns, getRowKey, pageSize = 25 }: Props<Row>) {
  const { pageRows, startIndex, paginationControls } = usePagination(rows, pageSize);
  return (
    <>
      <Table aria-label={label}>
        <Table.Thead>
          <Table.Tr>
            {columns.map((column) => (
              <Table.Th key={column.title} {...getCellProps(column)}>
                {column.kind === 'actions' ? <VisuallyHidden>{column.title}</VisuallyHidden> : column.title}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {pageRows.map((row, index) => (
            <Table.Tr key={getRowKey(row, startIndex + index)}>
              {columns.map((column) => (
                <Table.Td key={column.title} {...getCellProps(column)}>
                  {column.renderCell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {paginationControls}
    </>
  );
}
