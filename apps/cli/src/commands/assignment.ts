import { type Command, Option } from 'commander';
import {
  addPeriodOptions,
  createClientCommand,
  createLazyAction,
  parseEntryDuration,
} from './client-command.ts';

const loadSuggestionsModule = () => import('../client/suggestions.ts');
const loadEditModule = () => import('../client/entries/edit-entries.ts');
const loadManualEntriesModule = () => import('../client/entries/manual-entries.ts');

const SEARCH_OPTION = ['-q, --search <text>', 'the entries with this in the title'] as const;
const UNASSIGNED_OPTION = ['--unassigned', 'the entries that have no client'] as const;

function createSuggestionsCommand(): Command {
  const listExample = 'suggestions --quarter last';
  const acceptExample = 'suggestions accept 1f0c9a2e --quarter last --client "Acme Ltd"';
  return createClientCommand(
    'suggestions',
    'List and accept clients and rules for unassigned time',
    listExample,
    acceptExample,
  )
    .addCommand(
      addPeriodOptions(
        createClientCommand('list', 'List suggestions, largest first (the default)', listExample),
      ).action(createLazyAction(loadSuggestionsModule, 'listSuggestions')),
      { isDefault: true },
    )
    .addCommand(
      addPeriodOptions(
        createClientCommand('accept', "Add suggestions' clients and rules to the settings", acceptExample),
      )
        .argument('<ids...>', 'IDs of suggestions in the period')
        .option('--client <name>', 'use this client instead of the suggested one')
        .action(createLazyAction(loadSuggestionsModule, 'acceptSuggestions')),
    );
}

function createEntriesCommand(): Command {
  const listExample = 'entries --month last --unassigned';
  const addExample = 'entries add 1:30 --date 2026-03-02 --client Acme --title "Phone call"';
  return createClientCommand(
    'entries',
    'List entries with their IDs, and add manual time',
    listExample,
    addExample,
  )
    .addCommand(
      addPeriodOptions(createClientCommand('list', 'List entries (the default)', listExample))
        .option('--client <name>', "this client's entries")
        .option(...SEARCH_OPTION)
        .addOption(new Option(...UNASSIGNED_OPTION).conflicts('client'))
        .option('--left-out', 'list personal, declined and other uncounted occurrences instead')
        .action(createLazyAction(() => import('../client/entries/list-entries.ts'), 'listEntries')),
      { isDefault: true },
    )
    .addCommand(
      createClientCommand('add', 'Add time that is in no calendar', addExample)
        .argument('<duration>', 'such as 1:30, 1.5h or 90m', parseEntryDuration)
        .option('--date <date>', 'today by default')
        .option('--client <name>', 'the client')
        .option('--project <name>', 'the project')
        .option('--title <text>', 'what you did')
        .option('--no-billable', 'do not bill it')
        .action(createLazyAction(loadManualEntriesModule, 'addManualEntry')),
    )
    .addCommand(
      addPeriodOptions(
        createClientCommand('delete', 'Delete manual entries', 'entries delete 1f0c9a2e --month last'),
      )
        .argument('<ids...>', 'IDs of entries in the period')
        .action(createLazyAction(loadManualEntriesModule, 'deleteManualEntries')),
    );
}

function createAssignCommand(): Command {
  return addPeriodOptions(
    createClientCommand(
      'assign',
      'Assign entries to a client, or mark them as personal',
      'assign 1f0c9a2e 77b3d410 --month last --client Acme --project Site',
      'assign --search migration --unassigned --month last --client Globex',
      'assign --unassigned --month last --personal',
    ),
  )
    .argument('[ids...]', 'IDs of entries in the period, as `calbus entries` prints them')
    .option('--client <name>', 'the client to assign them to')
    .option('--project <name>', 'the project to assign them to')
    .addOption(new Option('--personal', 'leave them out of the timesheet').conflicts(['client', 'project']))
    .option('--dry-run', 'list the selected entries, and change nothing')
    .optionsGroup('Instead of IDs:')
    .option(...SEARCH_OPTION)
    .option(...UNASSIGNED_OPTION)
    .addOption(new Option('--all', 'every entry in the period').conflicts(['search', 'unassigned']))
    .action(createLazyAction(loadEditModule, 'assignEntries'));
}

function createAdjustCommand(): Command {
  return addPeriodOptions(
    createClientCommand(
      'adjust',
      'Change one entry, keeping its other adjustments',
      'adjust 1f0c9a2e --month last --duration 1:30 --title "Design review"',
      'adjust 1f0c9a2e --month last --reset',
    ),
  )
    .argument('<id>', 'the ID of an entry in the period, as `calbus entries` prints it')
    .option('--duration <time>', 'the actual time, such as 1:30, 1.5h or 90m', parseEntryDuration)
    .option('--title <text>', 'the title on timesheets')
    .option('--billable', 'bill it')
    .option('--no-billable', 'list it without billing it')
    .option('--exclude', 'leave it out')
    .addOption(new Option('--include', 'count it although it is left out').conflicts('exclude'))
    .addOption(
      new Option('--reset', 'remove its adjustment, including any assignment').conflicts([
        'duration',
        'title',
        'billable',
        'exclude',
        'include',
      ]),
    )
    .action(createLazyAction(loadEditModule, 'adjustEntry'));
}

export function createAssignmentCommands(): Command[] {
  return [createSuggestionsCommand(), createEntriesCommand(), createAssignCommand(), createAdjustCommand()];
}
