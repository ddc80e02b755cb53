import type { NewCharge, Period, TimesheetCharge } from '@calbus/protocol';
import { parseAmount, toAmountInput } from '@calbus/protocol/parse-amount';
import { Autocomplete, Button, Group, Radio, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { api } from '../../api/client.ts';
import { useAction } from '../../api/use-action.ts';
import { findClient } from '../../billing/clients.ts';
import { validateAmount } from '../../billing/decimals.ts';
import { useSettings } from '../../billing/settings.ts';
import { ASSIGNMENT_VALIDATORS, validateDate, validateText } from '../../billing/validators.ts';
import { getAbsoluteAmount } from '../../format/amounts.ts';
import { formatDate } from '../../format/times.ts';
import { closeDialog, DialogForm } from '../../ui/dialog-form.tsx';
import { DESCRIPTION_BELOW } from '../../ui/field-row.tsx';
import { LockedDayNotice, useListedClientName, useLockedDay } from '../locked-day.tsx';
import { getDefaultDate } from '../period.ts';
import { CHARGE_TYPE_LABELS } from './charge-texts.ts';

const CHARGE_TYPES: NewCharge['type'][] = ['fixed_fee', 'expense', 'discount'];

interface Props {
  period: Period;
  /** The initial client of a new charge. */
  client?: string;
  /** A charge that has a `chargeId`. */
  charge?: TimesheetCharge;
}

export function ChargeForm({ period, client = '', charge }: Props) {
  const chargeId = charge?.chargeId;
  const clients = useSettings().data?.clients ?? [];
  const form = useForm({
    initialValues: {
      type: (charge?.type ?? 'fixed_fee') as NewCharge['type'],
      title: charge?.title ?? '',
      client: charge?.client ?? client,
      project: charge?.project ?? '',
      date: charge?.date ?? getDefaultDate(period),
      quantity: toAmountInput(charge?.quantity ?? '1'),
      price: toAmountInput(charge && getAbsoluteAmount(charge.price)),
    },
    validate: {
      title: (title) => (title.trim() ? validateText('Description', title) : 'Give a description'),
      client: (): string | null =>
        listedClient ? null : 'Pick a listed client. Add a new one under Clients and rules first.',
      project: ASSIGNMENT_VALIDATORS.project,
      date: (date) => validateDate('Day', date),
      quantity: (text) => (Number(parseAmount(text)) > 0 ? null : 'Write a quantity like 1 or 2.5'),
      price: (text): string | null =>
        text.trim() ? validateAmount('Price', text, currency) : 'Give a price',
    },
  });
  const clientName = useListedClientName(form.values.client);
  const listedClient = findClient(clients, clientName);
  const currency: string | undefined = listedClient?.currency;
  const lockedDay = useLockedDay(clientName, [form.values.date]);
  const deleteMutation = useAction((id: string) => api.deleteCharge({ chargeId: id }), {
    invalidatedTopics: ['timesheet'],
    onSuccess: closeDialog,
  });

  function saveValues({ type, title, project, date, quantity, price }: typeof form.values) {
    const fields = {
      type,
      title: title.trim(),
      client: clientName,
      project: project.trim() || null,
      date,
      quantity: parseAmount(quantity) as string,
      price: parseAmount(price, currency) as string,
    };
    return chargeId ? api.replaceCharge({ ...fields, chargeId }) : api.addCharge(fields);
  }

  return (
    <DialogForm
      form={form}
      saveValues={saveValues}
      invalidatedTopics={['timesheet']}
      isSubmitDisabled={lockedDay !== undefined}
      secondaryAction={
        chargeId && (
          <Button
            variant="subtle"
            color="red"
            loading={deleteMutation.isPending}
            onClick={() => deleteMutation.mutate(chargeId)}
          >
            Delete
          </Button>
        )
      }
    >
      <Radio.Group label="Type" {...form.getInputProps('type')}>
        <Group mt={6}>
          {CHARGE_TYPES.map((type) => (
            <Radio key={type} value={type} label={CHARGE_TYPE_LABELS[type]} />
          ))}
        </Group>
      </Radio.Group>
      <TextInput label="Description" required data-autofocus {...form.getInputProps('title')} />
      <Group grow align="flex-start">
        <Autocomplete
          label="Client"
          placeholder="Pick one"
          required
          limit={20}
          autoComplete="off"
          data={clients.map(({ name }) => name)}
          {...form.getInputProps('client')}
        />
        <TextInput label="Project" placeholder="Optional" {...form.getInputProps('project')} />
      </Group>
      <TextInput label="Day" type="date" required {...form.getInputProps('date')} />
      <Group grow align="flex-start">
        <TextInput label="Quantity" inputMode="decimal" required {...form.getInputProps('quantity')} />
        <TextInput
          label={currency ? `Price in ${currency}` : 'Price'}
          description={form.values.type === 'discount' ? 'Deducted, before VAT' : 'For one, before VAT'}
          inputWrapperOrder={DESCRIPTION_BELOW}
          inputMode="decimal"
          required
          {...form.getInputProps('price')}
        />
      </Group>
      {lockedDay && (
        <LockedDayNotice lockedDay={lockedDay}>
          The next open day is {formatDate(lockedDay.correctionDate)}.
        </LockedDayNotice>
      )}
    </DialogForm>
  );
}
