import { useUrlState } from '../ui/use-url-state.ts';
import { InvoicePage } from './invoice-page.tsx';
import { RegisterPage } from './register-page.tsx';

export default function InvoicesScreen() {
  const [{ invoice: invoiceId }] = useUrlState<'invoice'>();
  return invoiceId ? <InvoicePage key={invoiceId} invoiceId={invoiceId} /> : <RegisterPage />;
}
