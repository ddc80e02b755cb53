import { useRef, useState } from 'react';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { formatPlural } from '../format/numbers.ts';
import { formatUploadError } from './request-errors.ts';

export interface UploadResult {
  fileName: string;
  /** `partial`: some calendars of a zip archive were added earlier. */
  outcome: 'added' | 'partial' | 'rejected';
  message: string;
}

/** Adds each file as a calendar, one at a time. Files that are dropped meanwhile join the same `results`. */
export function useFileUploads(onFinished: (results: UploadResult[]) => void) {
  const { mutateAsync } = useAction(
    (file: File) => api.uploadCalendar(file, { fileName: file.name, skipDuplicates: true }),
    { invalidatedTopics: ['calendars', 'timesheet'], hasInlineError: true },
  );
  const queuedFilesRef = useRef<File[]>([]);
  const [currentFileName, setCurrentFileName] = useState<string>();

  async function uploadFile(file: File): Promise<UploadResult> {
    const fileName = file.name;
    setCurrentFileName(fileName);
    try {
      const { calendar, items, duplicateOf } = await mutateAsync(file);
      const message =
        items.length > 1
          ? `Added ${formatPlural(items.length, 'calendar')}.`
          : `Added as “${calendar.name}”.`;
      if (duplicateOf.length === 0) return { fileName, outcome: 'added', message };
      const skippedText = `Skipped ${formatPlural(duplicateOf.length, 'calendar')} that you have added already.`;
      return { fileName, outcome: 'partial', message: `${message} ${skippedText}` };
    } catch (error) {
      return { fileName, outcome: 'rejected', message: formatUploadError(error as Error) };
    }
  }

  async function uploadFiles(files: File[]): Promise<void> {
    const queuedFiles = queuedFilesRef.current;
    if (queuedFiles.push(...files) > files.length) return;
    const results: UploadResult[] = [];
    for (const file of queuedFiles) results.push(await uploadFile(file));
    queuedFilesRef.current = [];
    setCurrentFileName(undefined);
    onFinished(results);
  }

  return { uploadFiles, currentFileName };
}
