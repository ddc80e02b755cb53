import type {
  Invoice,
  InvoiceContent,
  InvoiceLogo,
  InvoiceStatus,
  OperationInput,
  Payment,
  TimesheetEntry,
} from '@calbus/protocol';
import type { JsonColumn } from '@calbus/store';
import type { ColumnType, Generated } from 'kysely';

export type InvoiceParams = Omit<OperationInput<'replaceDraftInvoice'>, 'id'>;

export interface DraftDetails extends Pick<Invoice, 'problems' | 'blockingReview'> {
  /** Issuing the draft calculates it again from these. */
  params: InvoiceParams;
}

export interface Appendix {
  entries: TimesheetEntry[];
  timeZone: string;
}

export type FileFormat = 'pdf' | 'cii' | 'ubl';

/** Drafts, invoices and credit notes. After issuing, only `credit_note_id`, `payments` and the balance change. */
export interface InvoicesTable {
  id: string;
  /** Issuing a draft replaces its row, so this is the order in which the numbers were taken. */
  position: Generated<number>;
  user_id: string;
  client_id: string | null;
  /** The case-folded client name in `content`. */
  client_key: string;
  number: string | null;
  number_prefix: string | null;
  sequence_number: number | null;
  issue_date: ColumnType<never, string, never>;
  /** The end of the due date in the timesheet's time zone. */
  overdue_at: Date;
  content: JsonColumn<InvoiceContent>;
  draft: JsonColumn<DraftDetails | null>;
  /** Only a draft has it, because its PDF is rendered on request. */
  appendix: JsonColumn<Appendix | null>;
  lock_id: string | null;
  credit_note_id: string | null;
  payments: JsonColumn<Payment[]>;
  /** This and `is_unpaid` are results of `calculateBalance`, stored for filters. */
  status: InvoiceStatus;
  is_unpaid: boolean;
  created_at: Date;
}

interface FilesTable {
  invoice_id: string;
  format: FileFormat;
  bytes: Uint8Array;
}

interface LogosTable {
  user_id: string;
  content_type: InvoiceLogo['contentType'];
  bytes: Uint8Array;
}

declare module '@calbus/store' {
  interface Tables {
    invoices: InvoicesTable;
    invoice_files: FilesTable;
    invoice_logos: LogosTable;
  }
}
