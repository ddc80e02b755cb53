import type { Client } from '@calbus/client';
import type { Adjustment, MAX_BATCH_ADJUSTMENTS, Timesheet } from '@calbus/protocol';
import { formatAssignment, formatEntryCount } from '../format.ts';
import { type CommonOptions, createCliClient } from '../gateway-client.ts';
import { formatPeriod, formatPeriodOptions, type PeriodOptions, resolvePeriod } from '../periods.ts';
import { resolveClientName } from '../settings/get-client.ts';
import { printDiagnostic, printJson, printLine } from '../terminal.ts';
import { applyManualEdit, createAssigningEdit } from './entry-edits.ts';
import {
  type EntryRow,
  type EntryTarget,
  findEntryTargets,
  getShortEntryId,
  isLeftOut,
  isLocked,
} from './entry-ids.ts';
import { type EntryFilter, filterEntries, printEntries } from './list-entries.ts';

interface AssignOptions extends CommonOptions, PeriodOptions, EntryFilter {
  all?: boolean;
  client?: string;
  project?: string;
  personal?: boolean;
  dryRun?: boolean;
}

interface AdjustOptions extends CommonOptions, PeriodOptions {
  duration?: number;
  title?: string;
  billable?: boolean;
  exclude?: boolean;
  include?: boolean;
  reset?: boolean;
}

/** Importing the value would load every schema. */
const BATCH_SIZE: typeof MAX_BATCH_ADJUSTMENTS = 1000;

const isManual = (row: EntryRow): boolean => !isLeftOut(row) && row.manualEntryId !== null;

/**
 * Merges `getEdit(row)` into each target's adjustment or manual entry. An edit of null removes the adjustment.
 * Returns the saved API objects.
 */
async function saveEdits(
  client: Client,
  timesheet: Timesheet,
  targets: EntryTarget[],
  getEdit: (row: EntryRow) => Adjustment | null,
): Promise<object[]> {
  const adjustedOccurrences = [];
  const manualEntries = [];
  for (const { shortId, row } of targets) {
    const edit = getEdit(row);
    if (!isLeftOut(row) && row.manualEntryId) {
      if (!edit || edit.excluded !== undefined)
        throw new Error(
          `${shortId} is a manual entry, which cannot be left out, included or reset. \`calbus entries delete\` deletes it.`,
        );
      manualEntries.push({ ...applyManualEdit(row, edit), entryId: row.manualEntryId });
    } else if (row.occurrence)
      adjustedOccurrences.push({
        occurrence: row.occurrence,
        adjustment: edit ? { ...row.adjustment, ...edit } : {},
      });
  }
  for (let offset = 0; offset < adjustedOccurrences.length; offset += BATCH_SIZE)
    await client.adjustOccurrences({ items: adjustedOccurrences.slice(offset, offset + BATCH_SIZE) });
  const savedObjects: object[] = [...adjustedOccurrences];
  for (const manualEntry of manualEntries)
    savedObjects.push((await client.replaceManualEntry(manualEntry)).entry);
  if (targets.some((target) => target.isLocked))
    printDiagnostic(
      `warning: A locked total does not change. \`calbus review ${formatPeriodOptions(timesheet)}\` lists any difference to carry forward.`,
    );
  return savedObjects;
}

/** Returns the IDs that the filter selects. Locked entries, and manual ones for `personal`, are skipped. */
function selectEntryIds({ entries }: Timesheet, options: AssignOptions): string[] {
  const matches = filterEntries(entries, options).filter(getShortEntryId);
  const lockedCount = matches.filter(isLocked).length;
  if (lockedCount > 0) printDiagnostic(`Skipped ${formatEntryCount(lockedCount)} in a locked period.`);
  const openMatches = matches.filter((entry) => !isLocked(entry));
  const manualCount = options.personal ? openMatches.filter(isManual).length : 0;
  if (manualCount > 0) printDiagnostic(`Skipped ${formatEntryCount(manualCount)} of manual time.`);
  return openMatches.filter((entry) => !(options.personal && isManual(entry))).map(({ id }) => id);
}

export async function assignEntries(ids: string[], options: AssignOptions): Promise<void> {
  const { project, personal, search, unassigned, all } = options;
  if (!options.client?.trim() && !personal) throw new Error('Pass --client or --personal.');
  if (ids.length > 0 === Boolean(search?.trim() || unassigned || all))
    throw new Error('Pass either IDs or a filter: --search, --unassigned or --all.');
  const client = createCliClient(options);
  const timesheet = await client.getTimesheet(resolvePeriod(options));
  const targets = findEntryTargets(timesheet, ids.length > 0 ? ids : selectEntryIds(timesheet, options));
  const emptyMessage = `No entry from ${formatPeriod(timesheet)} matches.`;
  const shortIds = new Set<string | null>(targets.map(({ shortId }) => shortId));
  const entries = timesheet.entries.filter((entry) => shortIds.has(getShortEntryId(entry)));
  if (options.dryRun || targets.length === 0)
    return printEntries(entries, timesheet.timeZone, options, emptyMessage);
  const clientName = options.client && (await resolveClientName(client, options.client));
  const savedObjects = await saveEdits(client, timesheet, targets, (row) =>
    clientName ? createAssigningEdit(row, clientName, project) : { excluded: true },
  );
  if (options.json) return printJson(savedObjects);
  const entryCount = formatEntryCount(entries.length + targets.filter(({ row }) => isLeftOut(row)).length);
  await printLine(
    clientName
      ? `Assigned ${entryCount} to ${formatAssignment({ client: clientName, project })}.`
      : `Marked ${entryCount} as personal.`,
  );
}

export async function adjustEntry(id: string, options: AdjustOptions): Promise<void> {
  const { duration: minutes, title, billable, exclude, include, reset } = options;
  const fields = { minutes, title, billable, excluded: exclude || (include ? false : undefined) };
  const edit = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  if (!reset && Object.keys(edit).length === 0)
    throw new Error('Pass --duration, --title, --billable, --no-billable, --exclude, --include or --reset.');
  const client = createCliClient(options);
  const timesheet = await client.getTimesheet(resolvePeriod(options));
  const targets = findEntryTargets(timesheet, [id]);
  const [savedObject] = await saveEdits(client, timesheet, targets, () => (reset ? null : edit));
  if (options.json) return printJson(savedObject);
  for (const { row } of targets)
    await printLine(`${reset ? 'Reset' : 'Adjusted'} "${row.title}" on ${row.date}.`);
}
