import { Command } from 'commander';
import { createClientCommands } from './commands/client.ts';
import { createExpandCommand } from './commands/expand.ts';
import { createServeCommands } from './commands/serve.ts';

const program = new Command('calbus').description('Keeps iCalendar feeds in sync.');
for (const command of createServeCommands()) program.addCommand(command);
for (const command of createClientCommands()) program.addCommand(command);
program.addCommand(createExpandCommand());
await program.parseAsync();
