import { Box, Table, Text } from '@mantine/core';
import { formatHours } from '../format/numbers.ts';
import { formatDay } from '../format/times.ts';
import { SwatchLabel } from '../ui/swatch-label.tsx';
import { usePagination } from '../ui/use-pagination.tsx';
import type { TimesheetProps } from './timesheet-props.ts';
import { sumMinutesByDay, sumValues, UNASSIGNED_LABEL } from './totals.ts';

/** Keeps the table readable. Filtering by client shows the omitted projects. */
const MAX_COLUMNS = 40;
const DAYS_PER_PAGE = 31;

const getProjectKey = (client: string | null, project: string | null): string =>
  JSON.stringify([client, project]);

export function DayTable({ timesheet, getColor }: TimesheetProps) {
  const minutesByProject = sumMinutesByDay(timesheet.entries, ({ client, project }) =>
    getProjectKey(client, project),
  );
  const dayTotals = sumMinutesByDay(timesheet.entries, () => 'all').get('all') ?? new Map<string, number>();
  const projectsByKey = new Map(
    timesheet.totals
      .flatMap(({ client, projects }) =>
        projects.map(({ project }) => [getProjectKey(client, project), { client, project }] as const),
      )
      // A project may have only charges.
      .filter(([key]) => minutesByProject.has(key)),
  );
  const columns = [...projectsByKey].slice(0, MAX_COLUMNS);
  const { pageRows, paginationControls } = usePagination([...dayTotals.keys()].sort(), DAYS_PER_PAGE);

  const renderRow = (
    label: string,
    getMinutes: (minutesByDate: Map<string, number>) => number | undefined,
    fontWeight?: number,
  ) => (
    <Table.Tr key={label} fw={fontWeight}>
      <Table.Td className="text-cell">{label}</Table.Td>
      {columns.map(([key]) => {
        const minutes = getMinutes(minutesByProject.get(key) ?? new Map());
        return (
          <Table.Td key={key} className="number-cell">
            {minutes ? formatHours(minutes) : ''}
          </Table.Td>
        );
      })}
      <Table.Td className="number-cell" fw={600}>
        {formatHours(getMinutes(dayTotals) ?? 0)}
      </Table.Td>
    </Table.Tr>
  );

  return (
    <>
      <Box className="horizontal-scroll" tabIndex={0} role="group" aria-label="Hours by day">
        <Table highlightOnHover verticalSpacing={6} captionSide="bottom">
          <Table.Caption ta="left" px="md" pb="sm">
            Hours worked, before rounding.
            {timesheet.entries.some(({ correction }) => correction) && ' Corrections are included.'}
            {paginationControls && ' The last row totals the whole period.'}
            {projectsByKey.size > MAX_COLUMNS &&
              ` Only the first ${MAX_COLUMNS} projects have a column; choose a client to see the others.`}
          </Table.Caption>
          <Table.Thead>
            <Table.Tr>
              <Table.Th>Day</Table.Th>
              {columns.map(([key, { client, project }]) => (
                <Table.Th key={key} className="number-cell">
                  <Box w="fit-content" maw={160} ml="auto">
                    <SwatchLabel color={getColor(client)}>{client ?? UNASSIGNED_LABEL}</SwatchLabel>
                    <Text inherit fw={400} truncate>
                      {project}
                    </Text>
                  </Box>
                </Table.Th>
              ))}
              <Table.Th className="number-cell">Total</Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {pageRows.map((date) => renderRow(formatDay(date), (minutesByDate) => minutesByDate.get(date)))}
            {renderRow('Total', (minutesByDate) => sumValues(minutesByDate.values()), 600)}
          </Table.Tbody>
        </Table>
      </Box>
      {paginationControls}
    </>
  );
}
