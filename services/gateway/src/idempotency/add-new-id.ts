import { randomUUID } from 'node:crypto';
import type { Call } from '../commands/command.ts';

/** Adds the ID of the resource to create. A retry has the same ID, so it finds what an interrupted call created. */
export const addNewId = <Input>(input: Input, { requestId = randomUUID() }: Call) => ({
  ...input,
  newId: requestId,
});
