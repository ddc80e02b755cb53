import type { Invoice } from '@calbus/protocol';
import { Button } from '@mantine/core';
import { api } from '../api/client.ts';
import { isNegativeAmount, isPositiveAmount } from '../format/amounts.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { openDialog } from '../ui/dialog-form.tsx';
import { FileMenu } from '../ui/file-menu.tsx';
import { CreditNoteForm } from './credit-note-form.tsx';
import { PaymentForm } from './payment-form.tsx';

const FILE_FORMATS = { pdf: 'PDF (Factur-X), to send', ubl: 'UBL XML', cii: 'CII XML' };

export function IssuedActions({ invoice }: { invoice: Invoice }) {
  const { id, number, type, status, dueAmount } = invoice;
  const isWritable = useCanWrite() && type === 'invoice';
  const isRefundDue = isNegativeAmount(dueAmount);
  const paymentLabel = isRefundDue ? 'Record a refund' : 'Record a payment';
  return (
    <>
      {isWritable && status !== 'credited' && (
        <Button
          variant="default"
          onClick={() => openDialog(`Reverse invoice ${number}?`, <CreditNoteForm invoice={invoice} />)}
        >
          Issue a credit note
        </Button>
      )}
      <FileMenu
        label="Download"
        labelsByFormat={FILE_FORMATS}
        fetchFile={(format) => api.download('getInvoice', { id, format })}
      />
      {isWritable && (isRefundDue || isPositiveAmount(dueAmount)) && (
        <Button onClick={() => openDialog(paymentLabel, <PaymentForm invoice={invoice} />)}>
          {paymentLabel}
        </Button>
      )}
    </>
  );
}
