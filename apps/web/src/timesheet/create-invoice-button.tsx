import type { Period } from '@calbus/protocol';
import { Button } from '@mantine/core';
import { FilePlus2 } from 'lucide-react';
import { Link } from 'wouter';
import { useCanWrite } from '../sign-in/session.ts';

interface Props {
  client: string;
  period: Period;
  /** True while another action, such as setting a rate, should come first. */
  isSecondary?: boolean;
}

export function CreateInvoiceButton({ client, period: { from, to }, isSecondary }: Props) {
  if (!useCanWrite()) return null;
  return (
    <Button
      component={Link}
      href={`/app/invoices?${new URLSearchParams({ new: '1', client, from, to })}`}
      size="xs"
      variant={isSecondary ? 'default' : 'filled'}
      leftSection={<FilePlus2 size={14} />}
    >
      Create invoice
    </Button>
  );
}
