import { type Command, Option } from 'commander';
import {
  CLIENT_INVOICE_FIELDS,
  CLIENT_TERM_FIELDS,
  SELLER_FIELDS,
  type SettingsField,
} from '../client/settings/fields.ts';
import { createClientCommand, createLazyAction } from './client-command.ts';

const loadClientsModule = () => import('../client/settings/clients.ts');
const loadSellerModule = () => import('../client/settings/seller.ts');

const EMPTY_VALUE_HELP =
  '\nOmitted options keep their values. An empty value, as in --email "", removes one.';

function addFieldOptions(command: Command, heading: string, fields: SettingsField[]): void {
  command.optionsGroup(heading);
  for (const { option, valueName, description } of fields) {
    if (valueName) command.option(`--${option} ${valueName}`, description);
    else command.option(`--${option}`, description).option(`--no-${option}`, `do not ${description}`);
  }
}

function createClientsCommand(): Command {
  const setExamples = [
    'clients set Acme --currency EUR --daily 960 --vat-category S --vat-rate 19',
    'clients set Acme --hourly 140 --project Audit --rate-from 2026-07-01',
    'clients set Globex --hourly 130 --retainer 2400 --included-hours 24 --retainer-from 2026-01',
  ];
  const setCommand = createClientCommand(
    'set',
    'Add a client, or change its terms and invoice details',
    ...setExamples,
  )
    .argument('<client>', "the client's name")
    .addHelpText('after', EMPTY_VALUE_HELP)
    .optionsGroup('One rate:')
    .option('--hourly <amount>', 'an hourly rate')
    .addOption(new Option('--daily <amount>', 'a day rate').conflicts('hourly'))
    .option('--project <name>', 'the rate applies only to this project')
    .option('--rate-from <date>', 'its first day; without it, the rate applies until the earliest dated one')
    .action(createLazyAction(loadClientsModule, 'setClient'));
  addFieldOptions(setCommand, 'Terms:', CLIENT_TERM_FIELDS);
  addFieldOptions(setCommand, 'Invoice details:', CLIENT_INVOICE_FIELDS);
  return createClientCommand('clients', "List and set clients' terms and invoice details", ...setExamples)
    .addCommand(
      createClientCommand('list', 'List clients (the default)').action(
        createLazyAction(loadClientsModule, 'listClients'),
      ),
      { isDefault: true },
    )
    .addCommand(
      createClientCommand('show', "Print a client's terms and invoice details")
        .argument('<client>', "the client's name")
        .action(createLazyAction(loadClientsModule, 'showClient')),
    )
    .addCommand(setCommand);
}

function createSellerCommand(): Command {
  const setExamples = [
    'seller set --name "Example Consulting" --vat-id DE123456789 --iban DE02120300000000202051',
    'seller set --logo logo.png --number-pattern "INV-{YYYY}-{NNN}"',
  ];
  const setCommand = createClientCommand(
    'set',
    'Change your details, invoice numbering or logo',
    ...setExamples,
  )
    .addHelpText('after', EMPTY_VALUE_HELP)
    .action(createLazyAction(loadSellerModule, 'setSeller'));
  addFieldOptions(setCommand, 'Options:', SELLER_FIELDS);
  setCommand.option('--logo <path>', 'a PNG or JPEG file');
  return createClientCommand('seller', 'Print and set your details on invoices', ...setExamples)
    .addCommand(
      createClientCommand('show', 'Print your details (the default)').action(
        createLazyAction(loadSellerModule, 'showSeller'),
      ),
      { isDefault: true },
    )
    .addCommand(setCommand);
}

export function createSettingsCommands(): Command[] {
  return [
    createClientsCommand(),
    createSellerCommand(),
    createClientCommand(
      'settings',
      'Print or replace all rules, clients and invoice details as JSON',
      'settings > rates.json',
      'settings rates.json --if-unchanged',
    )
      .argument('[file]', 'a JSON file, or -, to replace them with')
      .option('--if-unchanged', 'fail if the settings have changed since the file was printed')
      .action(
        createLazyAction(() => import('../client/settings/settings-file.ts'), 'printOrReplaceSettings'),
      ),
  ];
}
