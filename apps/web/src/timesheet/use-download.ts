import type { ExportFormat, Period } from '@calbus/protocol';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { saveFile } from '../ui/save-file.ts';

/** Downloads with fetch instead of a link, so that an API error is shown as a message and not saved as a file. */
export function useDownload({ from, to }: Period, client: string | undefined) {
  return useAction(async (format: ExportFormat) => {
    saveFile(await api.download('getTimesheet', { from, to, client, format }), `timesheet.${format}`);
  });
}
