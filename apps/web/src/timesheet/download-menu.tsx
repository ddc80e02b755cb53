import type { ExportFormat, Period } from '@calbus/protocol';
import { api } from '../api/client.ts';
import { FileMenu } from '../ui/file-menu.tsx';

const LABELS_BY_FORMAT: Record<ExportFormat, string> = {
  pdf: 'PDF, to send with an invoice',
  xlsx: 'XLSX, for Excel',
  csv: 'CSV, for other tools',
};

export function DownloadMenu({
  period: { from, to },
  client,
}: {
  period: Period;
  client: string | undefined;
}) {
  return (
    <FileMenu
      label="Download"
      description={client ? `Only ${client}` : 'All clients in one file'}
      labelsByFormat={LABELS_BY_FORMAT}
      fetchFile={(format) => api.download('getTimesheet', { from, to, client, format })}
    />
  );
}
