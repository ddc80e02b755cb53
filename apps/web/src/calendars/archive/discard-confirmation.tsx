import { Button, Group, Stack, Text } from '@mantine/core';

interface Props {
  submitLabel: string;
  isPending: boolean;
  onCancel(): void;
}

/** The end of an inline form. A dialog would open on top of the calendar's drawer. */
export function DiscardConfirmation({ submitLabel, isPending, onCancel }: Props) {
  return (
    <Stack gap="xs">
      <Text>
        Discarded events leave the schedule and every timesheet that is not locked, and cannot be restored.
      </Text>
      <Group gap="xs" justify="flex-end">
        <Button size="xs" variant="default" autoFocus onClick={onCancel}>
          Cancel
        </Button>
        <Button size="xs" color="red" type="submit" loading={isPending}>
          {submitLabel}
        </Button>
      </Group>
    </Stack>
  );
}
