import type { Timesheet } from '@calbus/protocol';
import { Box, Button, CloseButton, Group, Kbd, Paper, Text } from '@mantine/core';
import { getHotkeyHandler, useWindowEvent } from '@mantine/hooks';
import { Undo2 } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { MODIFIER_KEY_LABEL } from '../modifier-key.ts';
import { NextStepButton } from './next-step-button.tsx';
import type { UndoHistory } from './undo-history.ts';

/** In these elements the shortcut is the browser's, which reverts typed text. */
const TEXT_EDITOR_SELECTOR = '[role=dialog], textarea, input:not([type=checkbox], [type=search])';

export function UndoBar({ timesheet, history }: { timesheet: Timesheet; history: UndoHistory }) {
  const { latestResult, undoableResult, isUndoPending, undoLastAction, clearHistory } = history;
  const barRef = useRef<HTMLDivElement>(null);

  useWindowEvent('keydown', (event) => {
    if (undoableResult && !event.repeat && !(event.target as Element).closest(TEXT_EDITOR_SELECTOR))
      getHotkeyHandler([['mod+z', undoLastAction]])(event);
  });

  // An action often unmounts the control that started it. The timeout lets the refetched timesheet render first.
  useEffect(() => {
    if (!latestResult) return;
    const timer = setTimeout(() => {
      const { activeElement, body } = document;
      if (activeElement === body || activeElement?.closest('[role=dialog]'))
        barRef.current?.focus({ preventScroll: true });
    });
    return () => clearTimeout(timer);
  }, [latestResult]);

  return (
    <Box ref={barRef} className="undo-bar" role="status" aria-label="Last change" tabIndex={-1}>
      {latestResult && (
        <Paper shadow="lg" py="xs" pl="md" pr="xs">
          <Group gap="xs" justify="flex-end">
            <Text fw={500} flex="1 1 auto" miw={0}>
              {latestResult.message}
            </Text>
            <Group gap="xs" justify="flex-end">
              {latestResult.client && <NextStepButton timesheet={timesheet} client={latestResult.client} />}
              {undoableResult && (
                <Button
                  size="xs"
                  variant="default"
                  leftSection={<Undo2 size={14} />}
                  rightSection={
                    <Kbd size="xs" visibleFrom="sm" aria-hidden>
                      {MODIFIER_KEY_LABEL} Z
                    </Kbd>
                  }
                  title={undoableResult.message}
                  aria-keyshortcuts="Control+Z Meta+Z"
                  loading={isUndoPending}
                  onClick={undoLastAction}
                >
                  {undoableResult === latestResult ? 'Undo' : 'Undo the change before'}
                </Button>
              )}
              <CloseButton aria-label="Dismiss" onClick={clearHistory} />
            </Group>
          </Group>
        </Paper>
      )}
    </Box>
  );
}
