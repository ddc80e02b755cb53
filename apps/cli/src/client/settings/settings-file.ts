import { type CommonOptions, createCliClient } from '../gateway-client.ts';
import { readJsonFile } from '../input.ts';
import { printJson, printLine } from '../terminal.ts';

export async function printOrReplaceSettings(
  file: string | undefined,
  options: CommonOptions & { ifUnchanged?: boolean },
): Promise<void> {
  const client = createCliClient(options);
  if (!file) return printJson(await client.getTimesheetSettings());
  const settings: { etag?: string } = await readJsonFile(file);
  if (options.ifUnchanged && !settings?.etag)
    throw new Error(
      `--if-unchanged requires the \`etag\` that \`calbus settings\` prints, and ${file} has none.`,
    );
  const savedSettings = await client.setTimesheetSettings(
    options.ifUnchanged ? { ...settings, ifMatch: settings.etag } : settings,
  );
  await (options.json ? printJson(savedSettings) : printLine('The timesheet settings are replaced.'));
}
