import {
  ApiError,
  createInvalidRequestError,
  type OperationInput,
  type Output,
  type TimesheetRule,
} from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { inferOwnAddresses } from '@calbus/timesheet';
import { resolveClientRenames } from './client-renames.ts';
import { loadTimesheetCalendars } from './inputs.ts';
import { renameStoredClients } from './storage/rename-clients.ts';
import { runTimesheetWrite } from './storage/revisions.ts';
import { readTimesheetSettings, saveTimesheetSettings } from './storage/settings.ts';

/**
 * Inferred addresses are returned in `ownAddresses`, not `me`, so that a PUT of the response does not persist
 * them.
 */
export async function getTimesheetSettings(
  db: Database,
  userId: string,
): Promise<Output<'getTimesheetSettings'>> {
  const settings = await readTimesheetSettings(db, userId);
  if (settings.me) return settings;
  const ownAddresses = (await loadTimesheetCalendars(db, userId)).flatMap(inferOwnAddresses);
  return ownAddresses.length > 0 ? { ...settings, ownAddresses: [...new Set(ownAddresses)] } : settings;
}

/** `W/` is ignored, because a compressing proxy adds it to the response's ETag. */
const normalizeEtag = (etag: string): string => etag.trim().replace(/^W\//, '').replaceAll('"', '');

function assertEtagMatches(currentEtag: string, ifMatch = '*'): void {
  if (ifMatch === '*' || ifMatch.split(',').map(normalizeEtag).includes(normalizeEtag(currentEtag))) return;
  const message = 'The settings have changed since they were read. Read them again, and repeat the edit.';
  throw new ApiError(412, 'precondition_failed', message);
}

const isBlankRule = ({ match = {}, client, project, billable, excluded }: TimesheetRule): boolean =>
  Object.keys(match).length === 0 && !client && !project && billable !== false && !excluded;

/** A blank rule disables every later rule. Stored ones are accepted, so that those settings can still be saved. */
function assertNoNewBlankRule(storedRules: TimesheetRule[], rules: TimesheetRule[]): void {
  if (rules.filter(isBlankRule).length <= storedRules.filter(isBlankRule).length) return;
  throw createInvalidRequestError(
    `rules.${rules.findLastIndex(isBlankRule)}: must have a condition in \`match\`, or set \`client\`, \`project\`, \`billable: false\` or \`excluded: true\`.`,
  );
}

export function setTimesheetSettings(
  db: Database,
  userId: string,
  { ifMatch, etag: _etag, ownAddresses: _ownAddresses, ...requested }: OperationInput<'setTimesheetSettings'>,
): Promise<Output<'setTimesheetSettings'>> {
  return runTimesheetWrite(db, userId, async (trx) => {
    const stored = await readTimesheetSettings(trx, userId);
    assertEtagMatches(stored.etag, ifMatch);
    assertNoNewBlankRule(stored.rules, requested.rules);
    const { settings, renames } = resolveClientRenames(stored, requested);
    await renameStoredClients(trx, userId, renames);
    return { ...settings, etag: await saveTimesheetSettings(trx, userId, settings) };
  });
}
