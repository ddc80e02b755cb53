import { writeFile } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import type { DownloadedFile } from '@calbus/client';
import { printDiagnostic, printLine, writeStdout } from './terminal.ts';

export interface OutputFile {
  bytes: Uint8Array | string;
  /** The default filename. A file without one is printed on a TTY. */
  filename?: string | undefined;
}

export async function toOutputFile({ blob, filename = 'download' }: DownloadedFile): Promise<OutputFile> {
  return { bytes: new Uint8Array(await blob.arrayBuffer()), filename: basename(filename) };
}

/** Returns the member of `formats` that is the extension of `output`. */
export function inferFormat<const Format extends string>(output: string, formats: Format[]): Format {
  const format = formats.find((candidate) => extname(output).toLowerCase() === `.${candidate}`);
  if (format) return format;
  const extensions = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(
    formats.map((candidate) => `.${candidate}`),
  );
  throw new Error(`--output must end in ${extensions}, unless --format is set.`);
}

/**
 * Writes `file` to `output`, or else to stdout. On a TTY it is saved under its default filename instead, which
 * never overwrites an existing file.
 */
export async function writeOutputFile(
  { bytes, filename }: OutputFile,
  { output, json }: { output?: string; json?: boolean },
): Promise<void> {
  const path = output ?? (process.stdout.isTTY ? filename : undefined);
  if (!path) return writeStdout(bytes);
  await writeFile(path, bytes, { flag: output ? 'w' : 'wx' }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'EEXIST')
      throw new Error(`${path} already exists. Pass it as --output to overwrite it.`);
    throw error.code === 'ENOENT' ? new Error(`The directory of ${path} does not exist.`) : error;
  });
  await (json ? printDiagnostic : printLine)(`Wrote ${path}.`);
}
