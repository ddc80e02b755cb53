import { Trash2 } from 'lucide-react';
import type { QueryTopic } from '../api/query-client.ts';
import { useAction } from '../api/use-action.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { openConfirmDialog } from './confirm-dialog.tsx';
import { IconButton } from './icon-button.tsx';

interface Props {
  actionLabel?: string;
  name: string;
  confirmMessage: string;
  removeItem(): Promise<unknown>;
  invalidatedTopics: QueryTopic[];
}

/** Hidden in a read-only session. */
export function RemoveButton({
  actionLabel = 'Remove',
  name,
  confirmMessage,
  removeItem,
  invalidatedTopics,
}: Props) {
  const removeMutation = useAction(removeItem, { invalidatedTopics });
  if (!useCanWrite()) return null;
  return (
    <IconButton
      label={`${actionLabel} ${name}`}
      loading={removeMutation.isPending}
      onClick={() =>
        openConfirmDialog(`${actionLabel} ${name}?`, confirmMessage, actionLabel, removeMutation.mutate)
      }
    >
      <Trash2 />
    </IconButton>
  );
}
