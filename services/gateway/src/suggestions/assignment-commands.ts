import type { AssignmentOperationName } from '@calbus/protocol';
import type { Commands } from '../commands/command.ts';

export const assignmentCommands: Commands<AssignmentOperationName> = {
  listSuggestions: ({ threads }, call, input) => threads.runTask('listSuggestions', call, input),

  acceptSuggestion: ({ threads }, call, input) => threads.runTask('acceptSuggestion', call, input),

  adjustOccurrences: ({ threads }, call, input) => threads.runTask('adjustOccurrences', call, input),
};
