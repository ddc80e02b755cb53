import { Button } from '@mantine/core';
import { useAction } from '../api/use-action.ts';
import { SETTINGS_TOPICS, updateSettings, useSettings } from '../billing/settings.ts';
import { BROWSER_TIME_ZONE } from '../format/times.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { Notice } from '../ui/notice.tsx';

/** Offers the browser's zone while `timeZone` is the UTC fallback. */
export function TimeZoneNotice({ timeZone }: { timeZone: string }) {
  const canWrite = useCanWrite();
  const configuredZone = useSettings().data?.timeZone;
  const saveMutation = useAction(() => updateSettings(() => ({ timeZone: BROWSER_TIME_ZONE })), {
    invalidatedTopics: SETTINGS_TOPICS,
  });
  if (configuredZone || timeZone !== 'UTC' || BROWSER_TIME_ZONE === 'UTC') return null;
  return (
    <Notice
      action={
        canWrite && (
          <Button
            size="xs"
            variant="default"
            loading={saveMutation.isPending}
            onClick={() => saveMutation.mutate()}
          >
            Use {BROWSER_TIME_ZONE}
          </Button>
        )
      }
    >
      Your days begin and end in UTC, because you have not chosen a time zone.
    </Notice>
  );
}
