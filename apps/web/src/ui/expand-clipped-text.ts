const CONTROL_SELECTOR = 'a, button, input, label, select, textarea, [role="option"]';

function isClipped(element: Element): boolean {
  const { textOverflow, webkitLineClamp } = getComputedStyle(element);
  if (Number(webkitLineClamp) > 0 && element.scrollHeight > element.clientHeight + 1) return true;
  return textOverflow === 'ellipsis' && element.scrollWidth > element.clientWidth;
}

/** Returns the outermost expanded or clipped element that contains `target`. */
function findExpandableElement(target: Element): Element | undefined {
  let match: Element | undefined;
  for (let element: Element | null = target; element; element = element.parentElement)
    if (element.hasAttribute('data-expanded') || isClipped(element)) match = element;
  return match;
}

function toggleClippedText({ target }: MouseEvent): void {
  if (!(target instanceof Element) || target.closest(CONTROL_SELECTOR)) return;
  // The click that ends a text selection must not move the text.
  if (getSelection()?.isCollapsed === false) return;
  findExpandableElement(target)?.toggleAttribute('data-expanded');
}

/**
 * Makes a tap or click expand and collapse any text that CSS cuts off with an ellipsis. Text in a control wraps on a
 * phone instead, because a tap activates the control. Returns a function that disables it.
 */
export function enableClippedTextExpansion(): () => void {
  document.addEventListener('click', toggleClippedText);
  return () => document.removeEventListener('click', toggleClippedText);
}
