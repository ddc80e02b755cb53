import { Group, Pagination, Text } from '@mantine/core';
import { useState } from 'react';
import { formatCount } from '../format/numbers.ts';

/** Returns the current page of `rows`, the index of its first row, and the means to change the page. */
export function usePagination<Row>(rows: Row[], pageSize: number) {
  const [requestedPage, setRequestedPage] = useState(1);
  const pageCount = Math.ceil(rows.length / pageSize);
  const page = Math.max(1, Math.min(requestedPage, pageCount));
  const startIndex = (page - 1) * pageSize;
  const pageRows = rows.slice(startIndex, startIndex + pageSize);
  const paginationControls = pageCount > 1 && (
    <Group justify="space-between" p="md">
      <Text c="dimmed">
        {formatCount(startIndex + 1)}–{formatCount(startIndex + pageRows.length)} of{' '}
        {formatCount(rows.length)}
      </Text>
      <Pagination
        size="sm"
        total={pageCount}
        value={page}
        onChange={setRequestedPage}
        getControlProps={(control) => ({ 'aria-label': `${control} page` })}
      />
    </Group>
  );
  const showRow = (rowIndex: number): void => setRequestedPage(Math.floor(rowIndex / pageSize) + 1);
  return { pageRows, startIndex, paginationControls, showRow };
}
