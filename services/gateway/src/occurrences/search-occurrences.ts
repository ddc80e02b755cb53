import type { Command } from '../commands/command.ts';

export const searchOccurrences: Command<'searchOccurrences'> = async ({ threads }, call, input) => ({
  serialized: await threads.runTask('searchOccurrences', call, input),
});
