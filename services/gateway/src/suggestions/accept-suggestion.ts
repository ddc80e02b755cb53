import {
  createInvalidRequestError,
  createNotFoundError,
  type OperationInput,
  type Suggestion,
  TimesheetSettings,
} from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { applySuggestion, findSuggestion } from '@calbus/suggestions';
import { resolveClientRenames } from '../timesheet/client-renames.ts';
import { loadTimesheetInputs } from '../timesheet/inputs.ts';
import { tryWriteAtRevision } from '../timesheet/storage/revisions.ts';
import { saveTimesheetSettings } from '../timesheet/storage/settings.ts';

/** Settings past a list's limit could be read but never saved again. */
function assertListLimits(settings: TimesheetSettings): void {
  for (const key of ['rules', 'clients'] as const) {
    const issues = TimesheetSettings.shape[key].safeParse(settings[key]).error?.issues ?? [];
    const issue = issues.find(({ code, path }) => code === 'too_big' && path.length === 0);
    if (issue)
      throw createInvalidRequestError(
        `The settings have too many \`${key}\` for this suggestion. ${issue.message}.`,
      );
  }
}

/** The calculation holds no database lock, and is repeated if another of the user's timesheet writes commits during it. */
export async function acceptSuggestion(
  db: Database,
  userId: string,
  { id, client, ...period }: OperationInput<'acceptSuggestion'>,
): Promise<{ suggestion: Suggestion; addedClients: string[] }> {
  for (;;) {
    const { request, readOccurrences, revision } = await loadTimesheetInputs(db, userId, period);
    const found = await findSuggestion(request, id, readOccurrences);
    if (!found) throw createNotFoundError('suggestion');
    const { etag: _etag, ...storedSettings } = request.settings;
    const { settings, ...result } = applySuggestion(storedSettings, found, client);
    assertListLimits(settings);
    const isSaved = await tryWriteAtRevision(db, userId, revision, async (trx) => {
      await saveTimesheetSettings(trx, userId, resolveClientRenames(storedSettings, settings).settings);
    });
    if (isSaved) return result;
  }
}
