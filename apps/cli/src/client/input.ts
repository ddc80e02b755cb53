import { open } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';

/** Opens `file` for reading, or standard input if `file` is `-`. */
export async function openInput(file: string): Promise<AsyncIterable<Uint8Array>> {
  if (file === '-') return process.stdin;
  const handle = await open(file).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new Error(`The file "${file}" does not exist.`) : error;
  });
  if (!(await handle.stat()).isDirectory()) return handle.createReadStream();
  await handle.close();
  throw new Error(`"${file}" is a directory, not a file.`);
}

export async function readJsonFile(file: string): Promise<object> {
  // TextDecoder strips the byte order mark that some editors write.
  const text = new TextDecoder().decode(await buffer(await openInput(file)));
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${file} is not JSON: ${(error as Error).message}`);
  }
}
