import { Alert, Stack } from '@mantine/core';
import type { UploadResult } from './use-file-uploads.ts';

const COLORS_BY_OUTCOME = { added: 'green', partial: 'yellow', rejected: 'red' };

export function UploadResults({ results }: { results: UploadResult[] }) {
  return (
    <Stack gap="xs">
      {results.map(({ fileName, outcome, message }, index) => (
        // `index` is the key because two files may have one name.
        <Alert key={index} color={COLORS_BY_OUTCOME[outcome]} py="xs" className="wrapped-text">
          <b>{fileName}:</b> {message}
        </Alert>
      ))}
    </Stack>
  );
}
