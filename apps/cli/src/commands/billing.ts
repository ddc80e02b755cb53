import type { Command } from 'commander';
import { addPeriodOptions, createClientCommand, createLazyAction } from './client-command.ts';

const loadReviewModule = () => import('../client/review.ts');
const loadLocksModule = () => import('../client/locks.ts');

function createReviewSubcommand(name: string, description: string, ...examples: string[]): Command {
  return addPeriodOptions(createClientCommand(name, description, ...examples))
    .option('--client <name>', 'only the items that may concern this client')
    .option('--code <code>', "the period's items with this code, such as future_time");
}

function createReviewCommand(): Command {
  const reviewCommand = createClientCommand(
    'review',
    "List and settle the timesheet's review items",
    'review --month last',
    'review skip --month last --code tentative_invitation',
  ).addCommand(
    createReviewSubcommand('list', 'List the open review items (the default)')
      .option('--settled', 'list the items that have a decision instead')
      .action(createLazyAction(loadReviewModule, 'listReviewItems')),
    { isDefault: true },
  );
  for (const [name, description, exportName] of [
    ['count', 'Bill the time in question, or carry the difference forward', 'countReviewItems'],
    ['skip', 'Do not bill the time in question', 'skipReviewItems'],
    ['undo', 'Reopen settled items', 'reopenReviewItems'],
  ] as const) {
    reviewCommand.addCommand(
      createReviewSubcommand(name, description, `review ${name} 1f0c9a2e --month last`)
        .argument('[ids...]', 'full IDs, or the short IDs of items in the period')
        .action(createLazyAction(loadReviewModule, exportName)),
    );
  }
  return reviewCommand;
}

export function createBillingCommands(): Command[] {
  return [
    createReviewCommand(),
    addPeriodOptions(
      createClientCommand(
        'lock',
        "Lock a client's period that you invoice elsewhere",
        'lock Acme --month last --note "Invoice 17"',
      ),
    )
      .argument('<client>', "the client's name")
      .option('--note <text>', 'for example, an invoice number')
      .option('--acknowledge', 'lock although blocking review items are open')
      .action(createLazyAction(loadLocksModule, 'lockPeriod')),
    createClientCommand('locks', 'List locked periods, with their invoices').action(
      createLazyAction(loadLocksModule, 'listLocks'),
    ),
    createClientCommand('unlock', 'Unlock a period, so that it is calculated again')
      .argument('<id>', "a lock's ID")
      .action(createLazyAction(loadLocksModule, 'unlockPeriod')),
    createClientCommand('adjustments', 'List adjusted occurrences, most recently changed first').action(
      createLazyAction(() => import('../client/adjustments.ts'), 'listAdjustments'),
    ),
  ];
}
