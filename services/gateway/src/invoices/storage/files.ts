import type { Database } from '@calbus/store';
import type { FileFormat } from './tables.ts';

export async function insertFiles(
  trx: Database,
  invoiceId: string,
  files: Record<FileFormat, Uint8Array | null>,
): Promise<void> {
  const rows = (['pdf', 'cii', 'ubl'] as const).flatMap((format) => {
    const bytes = files[format];
    return bytes ? { invoice_id: invoiceId, format, bytes } : [];
  });
  await trx.insertInto('invoice_files').values(rows).execute();
}

export async function findFile(
  db: Database,
  invoiceId: string,
  format: FileFormat,
): Promise<Uint8Array | undefined> {
  const row = await db
    .selectFrom('invoice_files')
    .select('bytes')
    .where('invoice_id', '=', invoiceId)
    .where('format', '=', format)
    .executeTakeFirst();
  return row?.bytes;
}
