import { type RefObject, useEffect, useRef } from 'react';

interface FocusPosition {
  button: HTMLElement;
  buttonIndex: number;
  groupIndex: number;
}

const queryElements = (container: HTMLElement | null, selector: string): HTMLElement[] => [
  ...(container?.querySelectorAll<HTMLElement>(selector) ?? []),
];

const getActionSelector = (button: HTMLElement): string => `[data-action="${button.dataset.action}"]`;

const getNearestElement = (elements: HTMLElement[], index: number) => elements[index] ?? elements.at(-1);

/**
 * A decision unmounts the focused button. Returns a function that records a button's position. Once that button is
 * unmounted, focus moves to the same action of the next item, or else to the next group's heading or the container.
 */
export function useFocusRecovery(containerRef: RefObject<HTMLElement | null>): (button: HTMLElement) => void {
  const positionRef = useRef<FocusPosition>(null);

  useEffect(() => {
    const [position, container] = [positionRef.current, containerRef.current];
    if (!position || position.button.isConnected) return;
    positionRef.current = null;
    if (document.activeElement !== document.body) return;
    const nextElement =
      getNearestElement(queryElements(container, getActionSelector(position.button)), position.buttonIndex) ??
      getNearestElement(queryElements(container, 'h3'), position.groupIndex) ??
      container;
    nextElement?.focus();
  });

  return (button) => {
    const container = containerRef.current;
    positionRef.current = {
      button,
      buttonIndex: queryElements(container, getActionSelector(button)).indexOf(button),
      groupIndex: queryElements(container, '.review-group').findIndex((group) => group.contains(button)),
    };
  };
}
