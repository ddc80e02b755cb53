import { assertValidLogo } from '@calbus/invoice-export';
import type { OperationInput, Output } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { runTimesheetWrite } from '../timesheet/storage/revisions.ts';
import { findLogo, type Logo, replaceLogo } from './storage/logos.ts';

function toLogoReply(logo: Logo | undefined): Output<'getInvoiceLogo'> {
  return { logo: logo ? { contentType: logo.contentType, data: logo.bytes.toBase64() } : null };
}

function parseLogo(data: string): Logo {
  const bytes = Buffer.from(data, 'base64');
  return { contentType: assertValidLogo(bytes), bytes };
}

export async function getInvoiceLogo(db: Database, userId: string): Promise<Output<'getInvoiceLogo'>> {
  return toLogoReply(await findLogo(db, userId));
}

export async function setInvoiceLogo(
  db: Database,
  userId: string,
  { data }: OperationInput<'setInvoiceLogo'>,
): Promise<Output<'setInvoiceLogo'>> {
  const logo = data === null ? undefined : parseLogo(data);
  await runTimesheetWrite(db, userId, (trx) => replaceLogo(trx, userId, logo));
  return toLogoReply(logo);
}
