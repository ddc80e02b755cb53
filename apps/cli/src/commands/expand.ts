import { pipeline } from 'node:stream/promises';
import type { ExpandOptions } from '@calbus/ical';
import { Command } from 'commander';
import { escapeJson, printDiagnostic } from '../client/terminal.ts';
import { ENTRY_OPTION } from './client-command.ts';

type ExpandCommandOptions = ExpandOptions & { entry?: string };

const WRITE_BUFFER_LENGTH = 64 * 1024;

export function createExpandCommand(): Command {
  return new Command('expand')
    .description("Print a calendar file's occurrences as JSON Lines, without a server")
    .argument('<file>', 'an .ics or .zip file, or - for standard input')
    .requiredOption('--from <time>', 'start of the window: an ISO 8601 date or time')
    .requiredOption('--to <time>', 'end of the window, exclusive')
    .option('--tz <zone>', 'IANA zone for the window, all-day events and floating times', 'UTC')
    .option('--charset <name>', "the file's encoding", 'utf-8')
    .option(...ENTRY_OPTION)
    .action(async (file: string, options: ExpandCommandOptions, command: Command) => {
      try {
        await printOccurrences(file, options);
      } catch (error) {
        const { code, message, name } = error as NodeJS.ErrnoException;
        // EPIPE means that the reader, such as `head`, closed the pipe, which is not a failure.
        if (code === 'EPIPE') return;
        command.error(name === 'FeedError' ? `error: ${code}: ${message}` : `error: ${message}`);
      }
    });
}

async function printOccurrences(file: string, options: ExpandCommandOptions): Promise<void> {
  const { collectOccurrences, expandLazily } = await import('@calbus/ical');
  const { readCalendarFile } = await import('../client/calendar-file.ts');
  const { occurrences, warnings } = await expandLazily(readCalendarFile(file, options.entry), options);
  for (const { code, message, line, uid } of warnings) {
    const location = `${line ? `line ${line}: ` : ''}${uid ? `UID ${JSON.stringify(uid)}: ` : ''}`;
    printDiagnostic(`warning: ${code}: ${location}${message}`);
  }
  // All occurrences are collected before the first write, so that an error never follows partial output.
  const allOccurrences = collectOccurrences(occurrences);
  await pipeline(function* () {
    let text = '';
    for (const occurrence of allOccurrences) {
      text += `${JSON.stringify(occurrence)}\n`;
      if (text.length < WRITE_BUFFER_LENGTH) continue;
      yield escapeJson(text);
      text = '';
    }
    yield escapeJson(text);
  }, process.stdout);
}
