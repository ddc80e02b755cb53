import type { TimesheetCharge, TimesheetEntry, TimesheetTotal } from '@calbus/protocol';
import { Group, Text } from '@mantine/core';
import { sumAmounts } from '../format/amounts.ts';
import { formatMoney } from '../format/numbers.ts';
import { formatBilledQuantity } from './totals.ts';

const CHARGE_SUM_LABELS: [TimesheetCharge['type'], string][] = [
  ['retainer', 'Retainer'],
  ['fixed_fee', 'Fixed fees'],
  ['expense', 'Expenses'],
  ['discount', 'Discounts'],
];

interface Props {
  total: TimesheetTotal;
  /** The entries and charges that `total` sums. */
  entries: TimesheetEntry[];
  charges: TimesheetCharge[];
  hasAmounts: boolean;
}

/** Lists the time of each project and the charges of each type. The rows sum to `total`. */
export function TotalBreakdown({ total: { currency, projects }, entries, charges, hasAmounts }: Props) {
  const hasProjects = entries.some(({ project }) => project);
  if (!hasProjects && charges.length === 0) return null;
  const formatSum = (rows: { amount: string | null }[]): string | undefined => {
    const amounts = rows.flatMap(({ amount }) => amount ?? []);
    return amounts.length > 0 ? formatMoney(sumAmounts(amounts), currency) : undefined;
  };
  // The amount of a project in `total` includes its charges, which are listed separately here.
  const projectRows = projects.flatMap(({ project }) => {
    const projectEntries = entries.filter((entry) => entry.project === project);
    if (projectEntries.length === 0) return [];
    const textParts = [formatBilledQuantity(projectEntries), hasAmounts && formatSum(projectEntries)];
    const label = project ?? (hasProjects ? 'No project' : 'Time');
    return { key: `project ${project}`, label, text: textParts.filter(Boolean).join(' · ') };
  });
  const chargeRows = CHARGE_SUM_LABELS.flatMap(([type, label]) => {
    const text = formatSum(charges.filter((charge) => charge.type === type));
    return text ? { key: type, label, text } : [];
  });
  return [...projectRows, ...chargeRows].map(({ key, label, text }) => (
    <Group key={key} justify="space-between" wrap="nowrap" gap="xs" c="dimmed">
      <Text size="xs" miw={0}>
        {label}
      </Text>
      <Text size="xs" className="number-cell tabular-numbers">
        {text}
      </Text>
    </Group>
  ));
}
