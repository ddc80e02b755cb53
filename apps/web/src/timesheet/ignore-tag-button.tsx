import { Button } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useAction } from '../api/use-action.ts';
import { SETTINGS_TOPICS, updateSettings } from '../billing/settings.ts';

export function IgnoreTagButton({ tag }: { tag: string }) {
  const ignoreMutation = useAction(
    () => updateSettings(({ ignoredTags }) => ({ ignoredTags: [...new Set([...ignoredTags, tag])] })),
    {
      invalidatedTopics: SETTINGS_TOPICS,
      onSuccess: () =>
        notifications.show({
          color: 'green',
          message: `[${tag}] no longer names a client. You can undo that under Clients and rules.`,
        }),
    },
  );
  return (
    <Button
      size="xs"
      variant="default"
      loading={ignoreMutation.isPending}
      onClick={() => ignoreMutation.mutate()}
    >
      Not a client
    </Button>
  );
}
