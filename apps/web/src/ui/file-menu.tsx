import type { DownloadedFile } from '@calbus/client';
import { Button, Menu } from '@mantine/core';
import { ChevronDown, Download } from 'lucide-react';
import { useAction } from '../api/use-action.ts';
import { saveFile } from './save-file.ts';

interface Props<Format extends string> {
  label: string;
  description?: string;
  labelsByFormat: Record<Format, string>;
  fetchFile(format: Format): Promise<DownloadedFile>;
}

/** A menu that downloads one document in a choice of formats. */
export function FileMenu<Format extends string>({
  label,
  description,
  labelsByFormat,
  fetchFile,
}: Props<Format>) {
  const downloadMutation = useAction(async (format: Format) => saveFile(await fetchFile(format), format));
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          variant="default"
          leftSection={<Download />}
          rightSection={<ChevronDown />}
          loading={downloadMutation.isPending}
        >
          {label}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {description && <Menu.Label>{description}</Menu.Label>}
        {(Object.keys(labelsByFormat) as Format[]).map((format) => (
          <Menu.Item key={format} onClick={() => downloadMutation.mutate(format)}>
            {labelsByFormat[format]}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
