import { Box, Flex, Paper, Stack } from '@mantine/core';
import { useMemo } from 'react';
import { getToday, listDatesInRange } from '../format/dates.ts';
import { formatHours, formatMoney } from '../format/numbers.ts';
import { formatDay } from '../format/times.ts';
import { BarChart, type BarChartData } from '../ui/bar-chart.tsx';
import { Statistic } from '../ui/statistic.tsx';
import type { TimesheetProps } from './timesheet-props.ts';
import {
  getClientNames,
  sumAmountsByCurrency,
  sumMinutesByDay,
  sumValues,
  toChartHours,
  UNASSIGNED_LABEL,
} from './totals.ts';

/** The number of colors that remain distinguishable in the chart. */
const MAX_CHART_SERIES = 8;

function toChartData({ timesheet, getColor }: TimesheetProps): BarChartData {
  const days = listDatesInRange(timesheet.from, timesheet.to);
  const allClients = getClientNames(timesheet);
  const chartedClients = allClients.slice(0, MAX_CHART_SERIES);
  const minutesByClient = sumMinutesByDay(timesheet.entries, ({ client }) =>
    client && chartedClients.includes(client) ? client : null,
  );
  return {
    axisLabels: days.map((day) => (days.length > 31 ? formatDay(day) : String(Number(day.slice(8))))),
    tooltipTitles: days.map(formatDay),
    unit: ' h',
    series: [...chartedClients, null].map((client) => ({
      label: client ?? (allClients.length > MAX_CHART_SERIES ? 'Others' : UNASSIGNED_LABEL),
      color: getColor(client),
      values: days.map((day) => toChartHours(minutesByClient.get(client)?.get(day) ?? 0)),
    })),
  };
}

export function TimesheetOverview({ timesheet, getColor }: TimesheetProps) {
  const chartData = useMemo(() => toChartData({ timesheet, getColor }), [timesheet, getColor]);
  const amounts = sumAmountsByCurrency(timesheet.totals);
  const totalBilledMinutes = sumValues(timesheet.totals.map(({ billedMinutes }) => billedMinutes));
  const totalWorkedMinutes = sumValues(
    timesheet.entries.map(({ minutes, correction }) => (correction ? 0 : minutes)),
  );
  const inclusions = [
    timesheet.entries.some(({ date, correction }) => !correction && date > getToday()) &&
      'days still to come',
    timesheet.entries.some(({ correction }) => correction) && 'corrections',
    timesheet.charges.length > 0 && 'charges',
    timesheet.locks.length > 0 && 'what you have locked',
  ].filter((text) => text !== false);
  const inclusionsText = new Intl.ListFormat('en-GB').format(inclusions);
  const hint =
    getClientNames(timesheet).length > 0
      ? 'Set a rate below to see an amount'
      : 'Assign time to see an amount';
  return (
    <Paper p="lg">
      <Flex gap="xl" direction={{ base: 'column', sm: 'row' }}>
        <Stack miw={190} justify="center">
          <Statistic
            label="To invoice"
            size={amounts.length > 1 ? 24 : 34}
            note={amounts.length === 0 ? hint : inclusionsText && `Includes ${inclusionsText}`}
          >
            {amounts.length === 0
              ? '–'
              : amounts.map(({ amount, currency }) => (
                  <div key={currency}>{formatMoney(amount, currency)}</div>
                ))}
          </Statistic>
          <Statistic
            label="Billed hours"
            size={22}
            note={`${formatHours(totalWorkedMinutes)} h on the calendar`}
          >
            {formatHours(totalBilledMinutes)}
          </Statistic>
        </Stack>
        <Box flex={1} miw={0}>
          <BarChart
            chartData={chartData}
            height={176}
            label="Hours a day by client. The By day tab has the same figures as a table."
          />
        </Box>
      </Flex>
    </Paper>
  );
}
