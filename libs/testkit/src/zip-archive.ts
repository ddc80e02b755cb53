import { createZipArchiveSync, ZipEntry } from 'node:zlib';

/** `files` maps paths to contents. Node's zip writer is independent of the library that calbus reads archives with. */
export function createZipArchive(files: Record<string, string | Uint8Array>, method?: 'store'): Buffer {
  const entries = Object.entries(files).map(([path, content]) =>
    ZipEntry.createSync(path, Buffer.from(content), { method }),
  );
  return Buffer.concat([...createZipArchiveSync(entries)]);
}
