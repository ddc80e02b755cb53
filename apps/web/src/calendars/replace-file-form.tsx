import type { Calendar } from '@calbus/client';
import { Alert, Button, Group, Stack, Text } from '@mantine/core';
import { useRef, useState } from 'react';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { closeDialog, openDialog } from '../ui/dialog-form.tsx';
import { FileDropzone } from './file-dropzone.tsx';
import { KeepEventsButton } from './keep-events-button.tsx';
import { formatUploadError } from './request-errors.ts';
import { formatJobMessage, formatSyncErrorCause } from './sync-error-messages.ts';

export const openReplaceFileDialog = (calendar: Calendar): void =>
  openDialog('Upload a newer file', <ReplaceFileForm calendar={calendar} />);

/** Stays open until the file has been synced. */
function ReplaceFileForm({ calendar: { id: calendarId, url } }: { calendar: Calendar }) {
  const containerRef = useRef<HTMLDivElement>(null);
  const [hasSeveralFiles, setHasSeveralFiles] = useState(false);
  const replaceMutation = useAction(
    async ({ file, acceptEmpty }: { file: File; acceptEmpty?: boolean }) => {
      const { job } = await api.replaceFeed(file, { calendarId, acceptEmpty, validate: true });
      return api.waitForJob(job.id);
    },
    {
      invalidatedTopics: ['calendars'],
      hasInlineError: true,
      // If the user has closed this dialog meanwhile, another one may be open.
      onSuccess: ({ state }) => state === 'done' && containerRef.current && closeDialog(),
    },
  );
  const { data: job, error, variables, isPending } = replaceMutation;

  function renderFailure() {
    if (hasSeveralFiles) return 'A calendar has one file. Drop only the one that replaces it.';
    if (error) return formatUploadError(error);
    if (!job || !variables || job.state === 'done') return null;
    if (job.error?.code !== 'suddenly_empty') return formatJobMessage(job);
    return (
      <Stack gap="xs">
        {formatSyncErrorCause(job.error)}
        <Group gap="xs">
          <Button
            size="xs"
            color="red"
            onClick={() => replaceMutation.mutate({ file: variables.file, acceptEmpty: true })}
          >
            It really is empty
          </Button>
          <KeepEventsButton calendarId={calendarId} onKept={closeDialog} />
        </Group>
      </Stack>
    );
  }

  const failure = renderFailure();
  return (
    <Stack ref={containerRef}>
      <Text c="dimmed">
        The calendar keeps its history, which will show what the new file changed.
        {url && ' The file replaces its link, so it will no longer refresh by itself.'}
      </Text>
      <FileDropzone
        currentFileName={isPending ? variables.file.name : undefined}
        onFiles={([file, ...otherFiles]) => {
          setHasSeveralFiles(otherFiles.length > 0);
          if (otherFiles.length === 0) replaceMutation.mutate({ file });
        }}
      />
      {failure && <Alert color="red">{failure}</Alert>}
    </Stack>
  );
}
