import type { InvoiceLogo } from '@calbus/protocol';
import type { Database } from '@calbus/store';

export interface Logo {
  contentType: InvoiceLogo['contentType'];
  bytes: Uint8Array;
}

export function findLogo(db: Database, userId: string): Promise<Logo | undefined> {
  return db
    .selectFrom('invoice_logos')
    .select(['content_type as contentType', 'bytes'])
    .where('user_id', '=', userId)
    .executeTakeFirst();
}

export async function replaceLogo(trx: Database, userId: string, logo: Logo | undefined): Promise<void> {
  await trx.deleteFrom('invoice_logos').where('user_id', '=', userId).execute();
  if (!logo) return;
  await trx
    .insertInto('invoice_logos')
    .values({ user_id: userId, content_type: logo.contentType, bytes: logo.bytes })
    .execute();
}
