import type { RetainerUsage } from '@calbus/protocol';
import { calculateRetainerBalance } from '@calbus/protocol/retainer-balance';
import { Group, NativeSelect, Stack, Text } from '@mantine/core';
import { useMemo, useState } from 'react';
import { addToDate, getToday, listDatesInRange } from '../../format/dates.ts';
import { formatHours } from '../../format/numbers.ts';
import { formatDay, formatMonth } from '../../format/times.ts';
import { BarChart, type BarChartData } from '../../ui/bar-chart.tsx';
import { NEUTRAL_COLOR } from '../../ui/palette.ts';
import { SwatchLabel } from '../../ui/swatch-label.tsx';
import { toChartHours } from '../totals.ts';

/** Not in the clients' palette. */
const OVERAGE_COLOR = '#dc2626';
const REMAINING_COLOR = `${NEUTRAL_COLOR}55`;

/** Returns the translucent color of planned time. `color` is in the form #rrggbb. */
const toPlannedColor = (color: string): string => `${color}66`;

/** Each day's bar is the available time, split into used, planned and remaining, with the overage on top. */
function toChartData(usage: RetainerUsage, color: string, today: string): BarChartData {
  const firstDate = `${usage.month}-01`;
  const dates = listDatesInRange(firstDate, addToDate(firstDate, { months: 1 }));
  const lastDate = [firstDate, today, ...usage.days.map(({ date }) => date)].sort().at(-1) as string;
  const { availableMinutes, usedMinutes, plannedMinutes } = calculateRetainerBalance(usage, today);
  /** `getMinutes` takes a day's cumulative time, without and with the planned time. */
  const createSeries = (
    label: string,
    seriesColor: string,
    getMinutes: (pastMinutes: number, totalMinutes: number) => number,
  ) => ({
    label,
    color: seriesColor,
    values: dates.map((date) => {
      if (date > lastDate) return 0;
      const totalMinutes = calculateRetainerBalance(usage, date).usedMinutes;
      return toChartHours(Math.max(0, getMinutes(date > today ? usedMinutes : totalMinutes, totalMinutes)));
    }),
  });
  const series = [
    createSeries('Used', color, (past) => Math.min(past, availableMinutes)),
    plannedMinutes > 0 &&
      createSeries(
        'Planned',
        toPlannedColor(color),
        (past, total) => Math.min(total, availableMinutes) - past,
      ),
    createSeries('Left', REMAINING_COLOR, (_, total) => availableMinutes - total),
    createSeries('Overage', OVERAGE_COLOR, (past) => past - availableMinutes),
    plannedMinutes > 0 &&
      usage.overageMinutes > 0 &&
      createSeries(
        'Planned overage',
        toPlannedColor(OVERAGE_COLOR),
        (past, total) => total - Math.max(past, availableMinutes),
      ),
  ];
  return {
    axisLabels: dates.map((_, index) => String(index + 1)),
    tooltipTitles: dates.map((date) => `Up to ${formatDay(date)}`),
    unit: ' h',
    series: series.filter((item) => item !== false),
  };
}

function formatRemainingTime(usage: RetainerUsage, remainingMinutes: number): string {
  if (remainingMinutes >= 0) return `${formatHours(remainingMinutes)} h left`;
  const overageDay = usage.days.find(
    ({ date }) => calculateRetainerBalance(usage, date).remainingMinutes < 0,
  );
  return `${formatHours(-remainingMinutes)} h overage${overageDay ? ` from ${formatDay(overageDay.date)}` : ''}`;
}

function formatUsage(usage: RetainerUsage, today: string): string {
  const { availableMinutes, usedMinutes, plannedMinutes, remainingMinutes } = calculateRetainerBalance(
    usage,
    today,
  );
  const carriedText = usage.carriedMinutes > 0 ? ` (${formatHours(usage.carriedMinutes)} h rolled over)` : '';
  const plannedText =
    plannedMinutes > 0
      ? `. With ${formatHours(plannedMinutes)} h planned: ${formatRemainingTime(usage, remainingMinutes - plannedMinutes)}`
      : '';
  return `${formatHours(usedMinutes)} h used of ${formatHours(availableMinutes)} h${carriedText}, ${formatRemainingTime(usage, remainingMinutes)}${plannedText}`;
}

interface Props {
  /** One client's months in chronological order. The last one that has begun is shown first. */
  usages: RetainerUsage[];
  color: string;
  timeZone: string;
}

export function RetainerChart({ usages, color, timeZone }: Props) {
  const [selectedMonth, setSelectedMonth] = useState<string>();
  const today = getToday(timeZone);
  const usage =
    usages.find(({ month }) => month === selectedMonth) ??
    usages.findLast(({ month }) => month <= today) ??
    (usages[0] as RetainerUsage);
  const chartData = useMemo(() => toChartData(usage, color, today), [usage, color, today]);
  const monthName = formatMonth(`${usage.month}-01`);
  return (
    <Stack gap={4} mt={6}>
      <Group gap="xs" justify="space-between">
        <Text size="xs" fw={600}>
          {usages.length > 1 ? 'Retainer' : `Retainer in ${monthName}`}
        </Text>
        {usages.length > 1 && (
          <NativeSelect
            size="xs"
            aria-label="Month of the retainer"
            data={usages.map(({ month }) => ({ value: month, label: formatMonth(`${month}-01`) }))}
            value={usage.month}
            onChange={({ currentTarget }) => setSelectedMonth(currentTarget.value)}
          />
        )}
      </Group>
      <Text size="xs" className="tabular-numbers">
        {formatUsage(usage, today)}
      </Text>
      <BarChart
        chartData={chartData}
        height={120}
        label={`Cumulative use of the retainer in ${monthName}: ${formatUsage(usage, today)}`}
      />
      <Group gap="sm" style={{ rowGap: 0 }} justify="center" fz="xs" c="dimmed" aria-hidden>
        {chartData.series.map(({ label, color: seriesColor }) => (
          <SwatchLabel key={label} color={seriesColor}>
            {label}
          </SwatchLabel>
        ))}
      </Group>
    </Stack>
  );
}
