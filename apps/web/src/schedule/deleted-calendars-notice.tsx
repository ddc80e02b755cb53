import { Button } from '@mantine/core';
import { formatCount } from '../format/numbers.ts';
import { Notice } from '../ui/notice.tsx';

interface Props {
  deletedCount: number;
  /** The number of calendars in the filter that exist. */
  remainingCount: number;
  onDismiss(): void;
}

export function DeletedCalendarsNotice({ deletedCount, remainingCount, onDismiss }: Props) {
  if (deletedCount === 0) return null;
  const dismissButton = (
    <Button variant="default" size="xs" onClick={onDismiss}>
      {remainingCount > 0 ? 'Update the filter' : 'Show all calendars'}
    </Button>
  );
  return (
    <Notice color="yellow" action={dismissButton}>
      This view is filtered to{' '}
      {deletedCount === 1 ? 'a calendar that has' : `${formatCount(deletedCount)} calendars that have`} been
      deleted.
      {remainingCount > 0 && ' The rest of the filter still applies.'}
    </Notice>
  );
}
