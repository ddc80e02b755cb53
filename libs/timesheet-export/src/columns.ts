import type { Timesheet, TimesheetCharge, TimesheetEntry } from '@calbus/protocol';
import { type BilledItem, isEntry } from '@calbus/timesheet';
import {
  CHARGE_TYPE_LABELS,
  createLocalTimeGetter,
  getAlreadyBilledNote,
  getChargeTitle,
  getCorrectionLabel,
} from './display-values.ts';

interface ValueTypesByKind {
  text: string;
  date: string;
  /** Minutes after midnight. */
  timeOfDay: number;
  minutes: number;
  hours: number;
  /** A decimal string. */
  money: string;
}

export type Column<Row> = {
  [Kind in keyof ValueTypesByKind]: {
    title: string;
    width: number;
    kind: Kind;
    getValue(row: Row): ValueTypesByKind[Kind] | null;
  };
}[keyof ValueTypesByKind];

const formatTitle = (entry: TimesheetEntry): string =>
  [getCorrectionLabel(entry), entry.title].filter(Boolean).join(': ');

function formatNotes(entry: TimesheetEntry): string {
  const { flags, billable, client } = entry;
  const notes = flags.map((flag) =>
    flag === 'already_billed' ? getAlreadyBilledNote(entry) : flag.replace('_', ' '),
  );
  if (client === null) notes.unshift('unassigned');
  else if (!billable) notes.unshift('not billable');
  return notes.join(', ');
}

const formatChargeNotes = ({ type, locked }: TimesheetCharge): string =>
  CHARGE_TYPE_LABELS[type].toLowerCase() + (locked ? ', locked' : '');

/** Returns a `getValue` for a column in which entries and charges differ. */
function selectValue<Value>(
  getEntryValue: (entry: TimesheetEntry) => Value | undefined,
  getChargeValue?: (charge: TimesheetCharge) => Value,
): (item: BilledItem) => Value | null {
  return (item) => (isEntry(item) ? getEntryValue(item) : getChargeValue?.(item)) ?? null;
}

const OPTIONAL_COLUMNS: Column<BilledItem>[] = [
  { title: 'Billed days', width: 12, kind: 'hours', getValue: selectValue((entry) => entry.billedDays) },
  {
    title: 'Included minutes',
    width: 17,
    kind: 'minutes',
    getValue: selectValue((entry) => entry.includedMinutes),
  },
  { title: 'Quantity', width: 10, kind: 'money', getValue: (item) => (isEntry(item) ? null : item.quantity) },
];

/** Returns the columns that CSV and XLSX share. The optional ones come last, and only if one of `rows` has a value. */
export function createItemColumns(timesheet: Timesheet, rows: BilledItem[]): Column<BilledItem>[] {
  const getLocalMinutes = createLocalTimeGetter(timesheet);
  return [
    { title: 'Date', width: 12, kind: 'date', getValue: (item) => item.date },
    {
      title: 'Start',
      width: 7,
      kind: 'timeOfDay',
      getValue: selectValue((entry) => getLocalMinutes(entry, 'start')),
    },
    {
      title: 'End',
      width: 7,
      kind: 'timeOfDay',
      getValue: selectValue((entry) => getLocalMinutes(entry, 'end')),
    },
    { title: 'Client', width: 20, kind: 'text', getValue: (item) => item.client },
    { title: 'Project', width: 18, kind: 'text', getValue: (item) => item.project },
    { title: 'Title', width: 44, kind: 'text', getValue: selectValue(formatTitle, getChargeTitle) },
    { title: 'Minutes', width: 10, kind: 'minutes', getValue: selectValue((entry) => entry.minutes) },
    {
      title: 'Billed minutes',
      width: 15,
      kind: 'minutes',
      getValue: selectValue((entry) => entry.billedMinutes),
    },
    {
      title: 'Billed hours',
      width: 13,
      kind: 'hours',
      getValue: selectValue((entry) => entry.billedMinutes / 60),
    },
    { title: 'Rate', width: 11, kind: 'money', getValue: (item) => (isEntry(item) ? item.rate : item.price) },
    { title: 'Amount', width: 13, kind: 'money', getValue: (item) => item.amount },
    { title: 'Currency', width: 10, kind: 'text', getValue: (item) => item.currency },
    { title: 'Notes', width: 32, kind: 'text', getValue: selectValue(formatNotes, formatChargeNotes) },
    ...OPTIONAL_COLUMNS.filter(({ getValue }) => rows.some((row) => getValue(row) !== null)),
  ];
}
