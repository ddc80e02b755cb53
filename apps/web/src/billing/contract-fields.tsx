import { Checkbox, Divider, TextInput } from '@mantine/core';
import { DESCRIPTION_BELOW, FieldRow } from '../ui/field-row.tsx';
import { MonthSelect } from '../ui/month-select.tsx';
import type { ClientFormProps } from './client-values.ts';
import { DurationInput } from './duration-input.tsx';

/** A client's retainer and discount. */
export function ContractFields({ form }: ClientFormProps) {
  return (
    <>
      <Checkbox
        label="Monthly retainer"
        description="A fee that is due each month, used or not. Time past the included hours is billed at the hourly rate."
        {...form.getInputProps('retainer.isEnabled', { type: 'checkbox' })}
      />
      {form.values.retainer.isEnabled && (
        <>
          <FieldRow>
            <TextInput
              label="Monthly fee"
              inputMode="decimal"
              placeholder="2400.00"
              {...form.getInputProps('retainer.monthly')}
            />
            <DurationInput
              label="Included hours"
              placeholder="24"
              defaultUnit="hours"
              {...form.getInputProps('retainer.includedMinutes')}
            />
            <MonthSelect label="First month" {...form.getInputProps('retainer.from')} />
            <MonthSelect
              label="Last month"
              placeholder="No end"
              clearable
              {...form.getInputProps('retainer.to')}
            />
          </FieldRow>
          <Checkbox
            label="Unused hours roll over to the next month"
            {...form.getInputProps('retainer.rollover', { type: 'checkbox' })}
          />
        </>
      )}
      <Divider my={4} />
      <TextInput
        label="Discount"
        description="Deducted from everything except expenses."
        inputWrapperOrder={DESCRIPTION_BELOW}
        inputMode="decimal"
        placeholder="None"
        rightSection="%"
        {...form.getInputProps('discountPercent')}
      />
    </>
  );
}
