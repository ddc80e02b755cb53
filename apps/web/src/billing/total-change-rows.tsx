import type { EntryTotal, TotalChange } from '@calbus/protocol';
import { Anchor, Group, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { formatHours, formatMoney, formatPlural } from '../format/numbers.ts';
import { formatMonth } from '../format/times.ts';
import { formatSignedHours, formatSignedMoney } from '../timesheet/signed-numbers.ts';
import { UNASSIGNED_LABEL } from '../timesheet/totals.ts';

const COLLAPSED_MONTH_COUNT = 3;

/** Renders a client's net change, and its total before and after in each changed month, newest first. */
export function TotalChangeRows({ total }: { total: TotalChange }) {
  const { client, currency, before, after, difference, months } = total;
  const [isExpanded, { toggle: toggleExpanded }] = useDisclosure();
  const hasAmount = Number(before.amount) !== 0 || Number(after.amount) !== 0;
  const isBilled = months.some((month) => month.difference.billedMinutes !== 0);
  const minutesField = isBilled ? 'billedMinutes' : 'minutes';
  const formatTotal = (entryTotal: EntryTotal): string =>
    `${formatHours(entryTotal[minutesField])} h${isBilled && hasAmount ? ` · ${formatMoney(entryTotal.amount, currency)}` : ''}`;
  const differenceParts = [
    formatSignedHours(difference[minutesField]),
    isBilled ? hasAmount && formatSignedMoney(difference.amount, currency) : client && 'not billed',
  ];
  const name = client ?? UNASSIGNED_LABEL;
  return (
    <Stack gap={2} role="group" aria-label={name} className="tabular-numbers">
      <Group justify="space-between" gap="0 12px">
        <Text fw={600} miw={0}>
          {name}
        </Text>
        <Text fw={600}>{differenceParts.filter(Boolean).join(' · ')}</Text>
      </Group>
      {months
        .toReversed()
        .slice(0, isExpanded ? undefined : COLLAPSED_MONTH_COUNT)
        .map((change) => (
          <Group key={change.month} justify="space-between" gap="0 12px" c="dimmed">
            <Text size="xs">{formatMonth(`${change.month}-01`)}</Text>
            <Text size="xs" ml="auto">
              {formatTotal(change.before)} → {formatTotal(change.after)}
            </Text>
          </Group>
        ))}
      {months.length > COLLAPSED_MONTH_COUNT && (
        <Anchor
          component="button"
          type="button"
          size="xs"
          ta="left"
          mih={24}
          aria-expanded={isExpanded}
          onClick={toggleExpanded}
        >
          {isExpanded ? 'Show fewer' : `Show all ${formatPlural(months.length, 'month')}`}
        </Anchor>
      )}
    </Stack>
  );
}
