import type { TimesheetClient } from '@calbus/protocol';
import { Handshake, Pencil } from 'lucide-react';
import { useCanWrite } from '../sign-in/session.ts';
import { AddButton } from '../ui/add-button.tsx';
import { openDialog } from '../ui/dialog-form.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { type Column, PagedTable } from '../ui/paged-table.tsx';
import { RemoveButton } from '../ui/remove-button.tsx';
import { Section } from '../ui/section.tsx';
import { TwoLineCell } from '../ui/two-line-cell.tsx';
import { ClientForm } from './client-form.tsx';
import { formatInvoicing, formatRounding, formatTerms } from './client-summary.ts';
import { isSameClient } from './clients.ts';
import { SETTINGS_TOPICS, updateSettings } from './settings.ts';

const COLUMNS: Column<TimesheetClient>[] = [
  {
    title: 'Client',
    kind: 'wide',
    renderCell: (client) => <TwoLineCell note={formatTerms(client)}>{client.name}</TwoLineCell>,
  },
  { title: 'Rounding', isHiddenOnMobile: true, renderCell: formatRounding },
  { title: 'Invoicing', isHiddenOnMobile: true, renderCell: formatInvoicing },
  {
    title: 'Actions',
    kind: 'actions',
    renderCell: (client) => (
      <>
        <IconButton
          label={`Edit ${client.name}`}
          onClick={() => openDialog(`Edit ${client.name}`, <ClientForm name={client.name} />)}
        >
          <Pencil />
        </IconButton>
        <RemoveButton
          name={client.name}
          confirmMessage="Its terms and invoice details are forgotten. Rules that name it, locked periods and invoices stay."
          invalidatedTopics={SETTINGS_TOPICS}
          removeItem={() =>
            updateSettings(({ clients }) => ({
              clients: clients.filter((candidate) => !isSameClient(candidate, client)),
            }))
          }
        />
      </>
    ),
  },
];

export function ClientsSection({ clients }: { clients: TimesheetClient[] }) {
  const columns = useCanWrite() ? COLUMNS : COLUMNS.filter(({ kind }) => kind !== 'actions');
  return (
    <Section
      title="Clients"
      description="An event titled [Client] or [Client][Project] assigns itself."
      actions={<AddButton label="Add a client" form={<ClientForm />} />}
    >
      {clients.length > 0 ? (
        <PagedTable label="Clients" rows={clients} columns={columns} getRowKey={({ name }) => name} />
      ) : (
        <EmptyState Icon={Handshake} title="No clients yet">
          Give a client an hourly rate, a day rate or a retainer, and its hours become an amount to invoice.
        </EmptyState>
      )}
    </Section>
  );
}
