import { type RefObject, useLayoutEffect, useState } from 'react';

/** Returns the `data-row-index` of the checkbox in the table row that contains `element`. */
export function findRowIndex(element: Element): number | undefined {
  const checkbox = element.closest('tr')?.querySelector<HTMLElement>('[data-row-index]');
  return checkbox ? Number(checkbox.dataset.rowIndex) : undefined;
}

export function focusFilter(container: HTMLElement | null): void {
  const input = container?.querySelector<HTMLInputElement>('[type=search]');
  input?.focus();
  input?.select();
}

/**
 * Returns a function that turns to the page of a row, and then focuses the nearest checkbox in `containerRef`.
 * Without any checkbox, it focuses the filter.
 */
export function useRowFocus(
  containerRef: RefObject<HTMLElement | null>,
  showRow: (rowIndex: number) => void,
) {
  const [request, setRequest] = useState<{ rowIndex: number }>();

  useLayoutEffect(() => {
    if (!request) return;
    const checkboxes = [...(containerRef.current?.querySelectorAll<HTMLElement>('[data-row-index]') ?? [])];
    const checkbox =
      checkboxes.find(({ dataset }) => Number(dataset.rowIndex) >= request.rowIndex) ?? checkboxes.at(-1);
    if (!checkbox) return focusFilter(containerRef.current);
    checkbox.focus({ preventScroll: true });
    // Unlike `focus`, this respects `scroll-margin` for an element that is inside the viewport.
    checkbox.scrollIntoView({ block: 'nearest' });
  }, [request, containerRef]);

  return (rowIndex: number): void => {
    showRow(rowIndex);
    setRequest({ rowIndex });
  };
}
