import type { Settings } from '@calbus/runtime';
import { Command } from 'commander';
import { SERVICE_NAMES, SERVICES } from '../serve/services.ts';

/** Runs `task` with the settings from the environment, and prints its result or its `SetupError`. */
async function runMaintenanceTask(task: (settings: Settings) => Promise<string>): Promise<void> {
  const { readSettings, SetupError } = await import('@calbus/runtime');
  try {
    console.log(await task(readSettings(process.env)));
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(error.message);
    process.exitCode = 1;
  }
}

/** Replaces the built-in `--help` of `up`, so that the settings schemas are imported only when they are listed. */
async function printHelpWithSettings(command: Command): Promise<void> {
  const { describeSettings } = await import('@calbus/runtime/describe-settings');
  const help = command.createHelp();
  help.prepareContext({ helpWidth: process.stdout.columns });
  const settings = describeSettings();
  const nameWidth = Math.max(...settings.map(({ name }) => name.length));
  const items = settings.map(({ name, description, defaultValue }) =>
    help.formatItem(
      name,
      nameWidth,
      defaultValue ? `${description} (default: ${defaultValue})` : description,
      help,
    ),
  );
  console.log([command.helpInformation(), 'Environment:', ...items].join('\n'));
}

export function createServeCommands(): Command[] {
  const upCommand = new Command('up')
    .description('Run every service, on a private NATS and Postgres unless NATS_URL and DATABASE_URL are set')
    .helpOption(false)
    .option('-h, --help', 'display help and every setting')
    .action(async ({ help }: { help?: true }, command: Command) => {
      if (help) return printHelpWithSettings(command);
      const [{ runUntilSignal }, { startAllServices }] = await Promise.all([
        import('../serve/run-until-signal.ts'),
        import('../serve/up.ts'),
      ]);
      await runUntilSignal(SERVICE_NAMES, startAllServices);
    });
  const serviceCommands = SERVICE_NAMES.map((name) =>
    new Command(name).description(SERVICES[name].summary).action(async () => {
      const { runUntilSignal } = await import('../serve/run-until-signal.ts');
      await runUntilSignal([name], (lifecycle, settings, budget) =>
        lifecycle.startService(name, settings, budget),
      );
    }),
  );
  const recoverAdminCommand = new Command('recover-admin')
    .description('Print a new admin token, made in DATABASE_URL or in the data directory of `up`')
    .action(() =>
      runMaintenanceTask(async (settings) =>
        (await import('../serve/recover-admin.ts')).createAdminToken(settings),
      ),
    );
  const backupCommand = new Command('backup')
    .description('Save the private database of `up` and its secret to a new directory. `up` may be running')
    .argument('<directory>')
    .action((directory: string) =>
      runMaintenanceTask(async (settings) =>
        (await import('../serve/backup.ts')).createBackup(settings, directory),
      ),
    );
  const restoreCommand = new Command('restore')
    .description('Fill an empty data directory from a backup')
    .argument('<directory>')
    .action((directory: string) =>
      runMaintenanceTask(async (settings) =>
        (await import('../serve/backup.ts')).restoreBackup(settings, directory),
      ),
    );
  const resetSecretCommand = new Command('reset-secret')
    .description(
      'Let calbus start after its secret was lost. Feed URLs and webhooks must then be entered again',
    )
    .action(() =>
      runMaintenanceTask(async (settings) =>
        (await import('../serve/reset-secret.ts')).resetSecret(settings),
      ),
    );
  const upgradePostgresCommand = new Command('upgrade-postgres')
    .description('Move the private database of `up` to a newer major version of Postgres')
    .argument('[version]', 'such as 18 (default: the newest that is installed)')
    .action((version: string | undefined) =>
      runMaintenanceTask(async (settings) =>
        (await import('../serve/upgrade-postgres.ts')).upgradePrivatePostgres(settings, version),
      ),
    );
  const maintenanceCommands = [
    recoverAdminCommand,
    resetSecretCommand,
    backupCommand,
    restoreCommand,
    upgradePostgresCommand,
  ];
  return [upCommand, ...serviceCommands, ...maintenanceCommands].map((command) =>
    command.helpGroup('Servers, set up by environment variables:'),
  );
}
