import type { DownloadedFile } from '@calbus/client';

/** Passes a fetched file to the browser's download manager. */
export function saveFile({ blob, filename }: DownloadedFile, defaultFilename: string): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), { href, download: filename ?? defaultFilename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
