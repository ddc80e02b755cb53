import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Period } from '@calbus/protocol';

export interface Quarter extends Period {
  /** The text of each .ics file, by calendar name. */
  feeds: Record<string, string>;
  /** The true client of each UID. Personal and internal events are null or absent. */
  clientsByUid: Record<string, string | null>;
  /** The initial timesheet settings. */
  settings?: object;
}

/** Reads the .ics files of `directory`, and the other fields from its truth.json. */
export function readQuarter(directory: string): Quarter {
  const readText = (fileName: string): string => readFileSync(join(directory, fileName), 'utf8');
  const feeds = readdirSync(directory)
    .filter((fileName) => fileName.endsWith('.ics'))
    .map((fileName) => [fileName.slice(0, -'.ics'.length), readText(fileName)]);
  return { ...JSON.parse(readText('truth.json')), feeds: Object.fromEntries(feeds) };
}
