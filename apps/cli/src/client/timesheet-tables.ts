import type { Timesheet } from '@calbus/client';
import { calculateRetainerBalance } from '@calbus/protocol/retainer-balance';
import { formatHoursAndMinutes } from '@calbus/timesheet-export/duration';
import { addDays, getCurrentDate } from './dates.ts';
import { formatAssignment, formatMoney } from './format.ts';
import { printTableSection } from './table.ts';
import { printLine } from './terminal.ts';
import { CHARGE_COLUMNS, createEntryColumns, DURATION_COLUMNS } from './timesheet-columns.ts';

type Total = Timesheet['totals'][number];

/** Returns the warnings to review before invoicing. */
function formatNotes({
  totals,
  conflicts,
  leftOut,
  staleCalendars,
  locks,
  differences,
}: Timesheet): string[] {
  const reasons = [...new Set(leftOut.map(({ reason }) => reason))];
  const reasonCounts = reasons.map(
    (reason) => `${leftOut.filter((excludedEntry) => excludedEntry.reason === reason).length} ${reason}`,
  );
  return [
    ...staleCalendars.map(
      ({ name, reason }) => `The calendar "${name}" is not up to date: ${reason.replace('_', ' ')}.`,
    ),
    ...totals
      .filter(({ unratedMinutes }) => unratedMinutes > 0)
      .map(
        ({ client, unratedMinutes }) =>
          `${client} has ${formatHoursAndMinutes(unratedMinutes)} with no rate.`,
      ),
    ...conflicts.map(
      ({ date, minutes, winner, loser }) =>
        `On ${date}, ${formatHoursAndMinutes(minutes)} went to ${winner?.client ?? 'another client'} rather than ${loser?.client ?? 'another client'}.`,
    ),
    ...(reasonCounts.length ? [`Left out: ${reasonCounts.join(', ').replace('_', '-')}.`] : []),
    ...locks.map(({ client, from, to }) => `${client} is locked from ${from} to ${addDays(to, -1)}.`),
    ...(differences.length ? [`Changes since locking: ${differences.length}. --json lists them.`] : []),
  ];
}

const formatRemainingTime = (remainingMinutes: number): string =>
  `${formatHoursAndMinutes(Math.abs(remainingMinutes))} ${remainingMinutes < 0 ? 'overage' : 'left'}`;

export function formatRetainerUsage(usage: Timesheet['retainers'][number], today: string): string {
  const { client, month, carriedMinutes } = usage;
  const { availableMinutes, usedMinutes, plannedMinutes, remainingMinutes } = calculateRetainerBalance(
    usage,
    today,
  );
  const rollover = carriedMinutes > 0 ? ` (${formatHoursAndMinutes(carriedMinutes)} rolled over)` : '';
  const plannedText =
    plannedMinutes > 0
      ? ` With ${formatHoursAndMinutes(plannedMinutes)} planned: ${formatRemainingTime(remainingMinutes - plannedMinutes)}.`
      : '';
  return `${client}'s retainer in ${month}: ${formatHoursAndMinutes(usedMinutes)} used of ${formatHoursAndMinutes(availableMinutes)}${rollover}, ${formatRemainingTime(remainingMinutes)}.${plannedText}`;
}

export async function printTimesheet(timesheet: Timesheet): Promise<void> {
  const { from, to, timeZone, entries, charges, totals, retainers } = timesheet;
  await printLine(`Timesheet from ${from} to ${addDays(to, -1)}, ${timeZone}`);
  if (entries.length === 0) for (const line of ['', 'There are no entries.']) await printLine(line);
  await printTableSection(entries, createEntryColumns(timeZone));
  await printTableSection(charges, CHARGE_COLUMNS);
  await printTableSection<Total>(totals, [
    { title: 'TOTAL FOR', getValue: formatAssignment, isShrinkable: true },
    ...DURATION_COLUMNS,
    {
      title: 'AMOUNT',
      getValue: ({ amount, currency }) => (currency || Number(amount) ? formatMoney(amount, currency) : ''),
      isRightAligned: true,
    },
  ]);
  const today = getCurrentDate(timeZone);
  const notes = [...retainers.map((usage) => formatRetainerUsage(usage, today)), ...formatNotes(timesheet)];
  for (const line of notes.length ? ['', ...notes] : []) await printLine(line);
}
