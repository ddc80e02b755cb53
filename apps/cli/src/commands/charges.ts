import { Argument, type Command } from 'commander';
import { addPeriodOptions, createClientCommand, createLazyAction } from './client-command.ts';

const loadChargesModule = () => import('../client/charges.ts');

export function createChargesCommand(): Command {
  const listExample = 'charges --month last';
  const addExample = 'charges add expense 84.50 --client Acme --title "Train tickets" --date 2026-03-09';
  return createClientCommand(
    'charges',
    'List, add and delete fixed fees, expenses and discounts',
    listExample,
    addExample,
  )
    .addCommand(
      addPeriodOptions(createClientCommand('list', "List a period's charges (the default)", listExample))
        .option('--client <name>', "this client's charges")
        .action(createLazyAction(loadChargesModule, 'listCharges')),
      { isDefault: true },
    )
    .addCommand(
      createClientCommand('add', 'Add a charge', addExample)
        .addArgument(
          new Argument('<type>', 'the kind of charge').choices(['fixed_fee', 'expense', 'discount']),
        )
        .argument('<price>', "the net unit price in the client's currency; that of a discount is deducted")
        .requiredOption('--client <name>', 'the client')
        .requiredOption('--title <text>', 'printed on the invoice')
        .option('--date <date>', 'a day of the period that bills it; today by default')
        .option('--project <name>', 'the project')
        .option('--quantity <number>', '1 by default')
        .action(createLazyAction(loadChargesModule, 'addCharge')),
    )
    .addCommand(
      addPeriodOptions(
        createClientCommand(
          'delete',
          'Delete a charge that is not locked',
          'charges delete 1f0c9a2e --month last',
        ),
      )
        .argument('<id>', 'a full ID, or the short ID of a charge in the period')
        .action(createLazyAction(loadChargesModule, 'deleteCharge')),
    );
}
