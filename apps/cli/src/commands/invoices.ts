import { type Command, Option } from 'commander';
import { addPeriodOptions, createClientCommand, createLazyAction } from './client-command.ts';

const loadReadModule = () => import('../client/invoices/read-invoices.ts');
const loadWriteModule = () => import('../client/invoices/write-invoices.ts');
const loadPaymentsModule = () => import('../client/invoices/payments.ts');

const INVOICE_ARGUMENT = ['<invoice>', 'a number or ID'] as const;
const PDF_OUTPUT_OPTION = [
  '-o, --output <path>',
  'also write the PDF to this file, or overwrite it',
] as const;
const OUTPUT_OPTION = ['-o, --output <path>', 'the file to write or overwrite'] as const;
const ISSUE_DATE_OPTION = ['--issue-date <date>', 'the day of issuing by default'] as const;
const NOTE_OPTION = ['--note <text>', 'printed on the document'] as const;
const CLIENT_OPTION = ['--client <name>', "only this client's invoices"] as const;

const DRAFT_EXAMPLE = 'invoices draft Acme --month last --output preview.pdf';
const ISSUE_EXAMPLE = 'invoices issue Acme --month last --output acme.pdf';

function createWriteCommands(): Command[] {
  return [
    addPeriodOptions(
      createClientCommand(
        'draft',
        "Save or update the draft of a client's period, and print it",
        DRAFT_EXAMPLE,
      ),
    )
      .argument('<client>', "the client's name")
      .option(...ISSUE_DATE_OPTION)
      .option(...NOTE_OPTION)
      .option('--appendix', "append the timesheet, whatever the client's setting")
      .option('--no-appendix', 'do not append it')
      .option(...PDF_OUTPUT_OPTION)
      .action(createLazyAction(loadWriteModule, 'saveDraft')),
    addPeriodOptions(
      createClientCommand(
        'issue',
        'Number a draft and lock its period. This cannot be undone',
        ISSUE_EXAMPLE,
        'invoices issue 1f0c9a2e --expected-total 2856.00',
      ),
    )
      .argument('<draft>', "a draft's ID or, with a period, its client")
      .option(
        '--expected-total <amount>',
        'fail unless this is the total; without it, a terminal asks you to confirm',
      )
      .option('--acknowledge', 'issue although blocking review items are open')
      .option(...PDF_OUTPUT_OPTION)
      .action(createLazyAction(loadWriteModule, 'issueDraft')),
    createClientCommand('delete', 'Delete a draft')
      .argument('<draft>', "a draft's ID")
      .action(createLazyAction(loadWriteModule, 'deleteDraft')),
    createClientCommand(
      'pay',
      'Record a payment',
      'invoices pay 2026-0001',
      'invoices pay 2026-0001 500.00 --date 2026-04-20',
    )
      .argument(...INVOICE_ARGUMENT)
      .argument('[amount]', 'by default all that is due')
      .option('--date <date>', 'today by default')
      .option('--refund', 'you paid it to the client')
      .action(createLazyAction(loadPaymentsModule, 'addPayment')),
    createClientCommand('delete-payment', 'Delete a payment that was recorded by mistake')
      .argument(...INVOICE_ARGUMENT)
      .argument('<payment>', 'its ID, as `calbus invoices show` prints it')
      .action(createLazyAction(loadPaymentsModule, 'deletePayment')),
    createClientCommand(
      'credit',
      'Reverse an invoice with a credit note, and unlock its period. This cannot be undone',
      'invoices credit 2026-0001 --note "Wrong rate" --output credit.pdf',
    )
      .argument(...INVOICE_ARGUMENT)
      .option(...ISSUE_DATE_OPTION)
      .option(...NOTE_OPTION)
      .option(...PDF_OUTPUT_OPTION)
      .action(createLazyAction(loadWriteModule, 'creditInvoice')),
  ];
}

function createReadCommands(): Command[] {
  return [
    createClientCommand('show', 'Print an invoice with its lines and payments')
      .argument(...INVOICE_ARGUMENT)
      .action(createLazyAction(loadReadModule, 'showInvoice')),
    createClientCommand(
      'download',
      "Get an invoice's PDF or XML",
      'invoices download 2026-0001 --format ubl --output acme.xml',
    )
      .argument(...INVOICE_ARGUMENT)
      .addOption(new Option('-f, --format <format>', 'pdf by default').choices(['pdf', 'cii', 'ubl']))
      .option(...OUTPUT_OPTION)
      .action(createLazyAction(loadReadModule, 'downloadInvoice')),
    addPeriodOptions(
      createClientCommand(
        'summary',
        'Print what is unpaid, and revenue and VAT by issue date',
        'invoices summary --year this',
      ),
    ).action(createLazyAction(loadReadModule, 'printInvoiceSummary')),
    addPeriodOptions(
      createClientCommand(
        'register',
        'Get the invoice register with VAT totals, by issue date',
        'invoices register --quarter last --output register.xlsx',
      ),
    )
      .option(...CLIENT_OPTION)
      .addOption(
        new Option('-f, --format <format>', "by default the output's extension, or csv").choices([
          'csv',
          'xlsx',
        ]),
      )
      .option(...OUTPUT_OPTION)
      .action(createLazyAction(loadReadModule, 'downloadRegister')),
  ];
}

export function createInvoicesCommand(): Command {
  const listExample = 'invoices --overdue';
  const listCommand = addPeriodOptions(
    createClientCommand(
      'list',
      'List invoices, newest first; a period selects issue dates (the default)',
      listExample,
    ),
  )
    .option(...CLIENT_OPTION)
    .addOption(
      new Option('--status <status>', 'only those with this status').choices([
        'draft',
        'issued',
        'paid',
        'credited',
      ]),
    )
    .addOption(new Option('--unpaid', 'only those with an amount due').conflicts('status'))
    .addOption(new Option('--overdue', 'only unpaid ones past their due date').conflicts('status'))
    .action(createLazyAction(loadReadModule, 'listInvoices'));
  const invoicesCommand = createClientCommand(
    'invoices',
    'Draft, issue, download and credit invoices, and record payments',
    DRAFT_EXAMPLE,
    ISSUE_EXAMPLE,
    listExample,
  )
    .alias('invoice')
    .addCommand(listCommand, { isDefault: true });
  for (const command of [...createWriteCommands(), ...createReadCommands()])
    invoicesCommand.addCommand(command);
  return invoicesCommand;
}
