import { getNextNumber, type InvoiceNumber } from '@calbus/invoice';
import { formatNumberPrefix, type InvoiceNumbering } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';

/**
 * Must run in the `runTimesheetWrite` that stores the document. The number derives from the stored documents, and
 * not from a counter, so a rollback or a crash leaves no gap.
 */
export async function readNextNumber(
  trx: Database,
  userId: string,
  numbering: InvoiceNumbering,
  issueDate: string,
): Promise<InvoiceNumber> {
  const prefix = formatNumberPrefix(numbering, issueDate);
  const year = Number(issueDate.slice(0, 4));
  type Result = number | null;
  const usedNumbers = await trx
    .selectFrom('invoices')
    .select([
      sql<Result>`(array_agg(sequence_number order by position desc))[1]`.as('latest'),
      sql<Result>`max(sequence_number) filter (where extract(year from issue_date) = ${year})`.as(
        'highestInYear',
      ),
      sql<Result>`max(sequence_number) filter (where number_prefix = ${prefix})`.as('highestWithPrefix'),
    ])
    .where('user_id', '=', userId)
    .where('number', 'is not', null)
    .executeTakeFirstOrThrow();
  return getNextNumber(numbering, issueDate, usedNumbers);
}
