import type { TimesheetSettings } from '@calbus/protocol';
import { formatInvoiceNumber } from '@calbus/protocol/number-pattern';
import { Button, SimpleGrid, Stack, Text, Title } from '@mantine/core';
import { Pencil } from 'lucide-react';
import { formatAddressLines } from '../format/countries.ts';
import { getToday } from '../format/dates.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { DescriptionList } from '../ui/description-list.tsx';
import { openDialog } from '../ui/dialog-form.tsx';
import { Section } from '../ui/section.tsx';
import { LogoField } from './logo-field.tsx';
import { NumberingForm } from './numbering-form.tsx';
import { openSellerDialog } from './seller-form.tsx';

export function SellerSection({ settings }: { settings: TimesheetSettings }) {
  const { seller = {}, invoiceNumbering = {} } = settings;
  const canWrite = useCanWrite();
  const details = {
    Name: seller.name,
    Address: formatAddressLines(seller.address).join(', '),
    Contact: [seller.email, seller.phone].filter(Boolean).join(' · '),
    'VAT ID': seller.vatId,
    'Tax number': seller.taxNumber,
    Register: seller.registrationId,
    Bank: [seller.iban?.replace(/.{4}(?=.)/g, '$& '), seller.bic].filter(Boolean).join(' · '),
    'Payment link': seller.paymentUrl,
    Footer: seller.footer,
  };
  const editButton = (
    <Button variant="default" leftSection={<Pencil />} onClick={() => openSellerDialog()}>
      Edit your details
    </Button>
  );
  return (
    <Section
      title="Your details on invoices"
      description="A change here never alters an invoice that you have issued."
      actions={canWrite && editButton}
    >
      <SimpleGrid cols={{ base: 1, sm: 2 }} p="md" spacing="xl">
        <div>
          {Object.values(details).some(Boolean) ? (
            <DescriptionList items={details} />
          ) : (
            <Text c="dimmed">An invoice needs your name, address and tax details. You enter them once.</Text>
          )}
        </div>
        <Stack gap={6} align="flex-start">
          <Title order={3} fz="sm">
            Logo
          </Title>
          <LogoField />
          <Title order={3} fz="sm" mt="sm">
            Numbering
          </Title>
          <Text c="dimmed">
            Such as {formatInvoiceNumber(invoiceNumbering, getToday())}
            {invoiceNumbering.restartYearly && ', restarting each year'}
          </Text>
          {canWrite && (
            <Button
              size="xs"
              variant="default"
              onClick={() => openDialog('Invoice numbers', <NumberingForm numbering={invoiceNumbering} />)}
            >
              Change the numbering
            </Button>
          )}
        </Stack>
      </SimpleGrid>
    </Section>
  );
}
