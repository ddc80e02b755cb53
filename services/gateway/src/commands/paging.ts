import { createInvalidRequestError, type Page } from '@calbus/protocol';

export function parsePositionCursor(cursor: string): number {
  if (!/^\d{1,15}$/.test(cursor))
    throw createInvalidRequestError('cursor: must be the `next` of a page of this list.');
  return Number(cursor);
}

/** `rows` must be read with `limit + 1`: the extra row indicates that a next page exists. */
export function createPage<Row extends { position: number }, Item>(
  rows: Row[],
  limit: number,
  toItem: (row: Row) => Item,
): Page<Item> {
  const pageRows = rows.slice(0, limit);
  return {
    items: pageRows.map(toItem),
    next: rows.length > limit ? String(pageRows.at(-1)?.position) : null,
  };
}
