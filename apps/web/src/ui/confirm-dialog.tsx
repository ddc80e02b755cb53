import { Text } from '@mantine/core';
import { modals } from '@mantine/modals';

/** Requests confirmation of an irreversible action. */
export function openConfirmDialog(
  title: string,
  message: string,
  confirmLabel: string,
  onConfirm: () => void,
): void {
  // The button remains clickable during the dialog's exit transition.
  let isConfirmed = false;
  modals.openConfirmModal({
    title,
    children: <Text>{message}</Text>,
    labels: { confirm: confirmLabel, cancel: 'Cancel' },
    confirmProps: { color: 'red' },
    onConfirm() {
      if (!isConfirmed) onConfirm();
      isConfirmed = true;
    },
  });
}
