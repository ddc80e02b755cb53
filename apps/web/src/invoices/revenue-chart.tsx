import type { InvoiceSummary, Period } from '@calbus/protocol';
import { Group, SegmentedControl, Stack, Text, VisuallyHidden } from '@mantine/core';
import { useMemo, useState } from 'react';
import { sumAmounts } from '../format/amounts.ts';
import { addToDate, getStartOfMonth, getToday } from '../format/dates.ts';
import { formatMoney } from '../format/numbers.ts';
import { formatMonth, formatPeriod, formatShortMonth } from '../format/times.ts';
import { BarChart, type BarChartData } from '../ui/bar-chart.tsx';
import { createColorLookup } from '../ui/palette.ts';
import { SwatchLabel } from '../ui/swatch-label.tsx';

type Revenue = InvoiceSummary['revenue'];

/** The number of colors that remain distinguishable in the chart. */
const MAX_CHART_SERIES = 8;

const sumRevenue = (rows: Revenue): string => sumAmounts(rows.map(({ netAmount }) => netAmount));

/** Returns the first days of the months from `from` to `to`, which is exclusive. */
const listMonths = (from: string, to: string): string[] =>
  from < to ? [from, ...listMonths(addToDate(from, { months: 1 }), to)] : [];

/** Groups `rows`, which are in one currency, by client. The clients with the least revenue are one series. */
function groupIntoSeries(rows: Revenue) {
  const rowsByClient = new Map<string, Revenue>();
  for (const row of rows) rowsByClient.set(row.client, [...(rowsByClient.get(row.client) ?? []), row]);
  const groups = [...rowsByClient].sort(
    ([, left], [, right]) => Number(sumRevenue(right)) - Number(sumRevenue(left)),
  );
  const getColor = createColorLookup(groups.map(([client]) => client));
  const otherRows = groups.slice(MAX_CHART_SERIES).flatMap(([, clientRows]) => clientRows);
  return [
    ...groups
      .slice(0, MAX_CHART_SERIES)
      .map(([label, clientRows]) => ({ label, color: getColor(label), rows: clientRows })),
    ...(otherRows.length > 0 ? [{ label: 'Others', color: getColor(null), rows: otherRows }] : []),
  ];
}

/** `rows` are in `currency`. */
function CurrencyChart({
  rows,
  currency,
  period: { from, to },
}: {
  rows: Revenue;
  currency: string;
  period: Period;
}) {
  const series = useMemo(() => groupIntoSeries(rows), [rows]);
  const chartData = useMemo((): BarChartData => {
    const months = listMonths(from, to);
    return {
      axisLabels: months.map(formatShortMonth),
      tooltipTitles: months.map(formatMonth),
      unit: ` ${currency}`,
      series: series.map(({ label, color, rows: seriesRows }) => ({
        label,
        color,
        values: months.map((start) =>
          Number(sumRevenue(seriesRows.filter(({ month }) => start.startsWith(month)))),
        ),
      })),
    };
  }, [series, currency, from, to]);
  return (
    <>
      <BarChart
        chartData={chartData}
        height={168}
        label={`Revenue in ${currency} by client and month, listed below`}
      />
      <Group gap="2px 20px" fz="xs">
        {series.map(({ label, color, rows: seriesRows }) => (
          <SwatchLabel key={color} color={color}>
            {label}{' '}
            <Text span inherit c="dimmed">
              {formatMoney(sumRevenue(seriesRows), currency)}
            </Text>
          </SwatchLabel>
        ))}
      </Group>
      <VisuallyHidden component="ul">
        {rows.map(({ month, client, netAmount }) => (
          <li key={`${month} ${client}`}>
            {formatMonth(`${month}-01`)}, {client}: {formatMoney(netAmount, currency)}
          </li>
        ))}
      </VisuallyHidden>
    </>
  );
}

interface Props {
  revenue: Revenue;
  client: string | undefined;
  /** Defaults to the last 12 months. */
  issuePeriod: Period | undefined;
}

/** Shows one currency at a time, at first the one with the most rows. */
export function RevenueChart({ revenue, client, issuePeriod }: Props) {
  const nextMonth = addToDate(getStartOfMonth(getToday()), { months: 1 });
  const { from, to } = issuePeriod ?? { from: addToDate(nextMonth, { months: -12 }), to: nextMonth };
  const rowsByCurrency = useMemo(() => {
    const rows = revenue.filter(
      (row) => `${row.month}-01` >= from && `${row.month}-01` < to && row.client === (client ?? row.client),
    );
    const groups = [...new Set(rows.map(({ currency }) => currency))].map(
      (currency) => [currency, rows.filter((row) => row.currency === currency)] as const,
    );
    return new Map(groups.sort(([, left], [, right]) => right.length - left.length));
  }, [revenue, client, from, to]);
  const currencies = [...rowsByCurrency.keys()];
  const [selectedCurrency, setSelectedCurrency] = useState('');
  const currency = rowsByCurrency.has(selectedCurrency) ? selectedCurrency : (currencies[0] ?? '');
  const rows = rowsByCurrency.get(currency);
  return (
    <Stack flex={1} miw={0} gap="xs">
      <Group justify="space-between" gap="xs" mih={30}>
        <Text c="dimmed">
          Net revenue, {issuePeriod ? formatPeriod(from, to) : 'last 12 months'}:{' '}
          <Text span fw={650} c="var(--mantine-color-text)">
            {rows ? formatMoney(sumRevenue(rows), currency) : 'none'}
          </Text>
        </Text>
        {currencies.length > 1 && (
          <SegmentedControl
            aria-label="Currency"
            size="xs"
            data={currencies}
            value={currency}
            onChange={setSelectedCurrency}
          />
        )}
      </Group>
      {rows && <CurrencyChart rows={rows} currency={currency} period={{ from, to }} />}
    </Stack>
  );
}
