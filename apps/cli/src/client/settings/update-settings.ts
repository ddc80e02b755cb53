import { CalbusError, type Client, type ValidationIssue } from '@calbus/client';
import type { TimesheetSettings } from '@calbus/protocol';

const MAX_ATTEMPTS = 5;

/**
 * Saves `applyEdit(settings)`, and repeats the edit on the new settings after a concurrent write. A validation
 * error names the option that `findOption` returns for the invalid field's dot-separated path.
 */
export async function updateSettings(
  client: Pick<Client, 'getTimesheetSettings' | 'setTimesheetSettings'>,
  applyEdit: (settings: TimesheetSettings) => TimesheetSettings,
  findOption: (path: string) => string | undefined,
): Promise<TimesheetSettings> {
  for (let attempt = 1; ; attempt++) {
    const settings = await client.getTimesheetSettings();
    try {
      return await client.setTimesheetSettings({ ...applyEdit(settings), ifMatch: settings.etag });
    } catch (error) {
      if (!(error instanceof CalbusError)) throw error;
      if (error.code === 'precondition_failed' && attempt < MAX_ATTEMPTS) continue;
      const issues = error.details.issues as ValidationIssue[] | undefined;
      if (!issues) throw error;
      const messages = issues.map(({ path, message }) => {
        const option = findOption(path.join('.'));
        return `${option ? `--${option}` : path.join('.')} ${message}`;
      });
      throw new Error(`${messages.join('; ')}.`);
    }
  }
}
