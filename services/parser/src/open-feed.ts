import { type BusConnection, openBusConnection, readBody } from '@calbus/bus';
import { openUpload } from '@calbus/calendars';
import { getThreadSettings } from '@calbus/runtime';
import type { Database } from '@calbus/store';
import type { ParseTask } from './parse-task.ts';

export interface OpenedFeed {
  charset: string | undefined;
  openStream(): AsyncIterable<Uint8Array>;
}

let bus: BusConnection | undefined;

/** Opens the upload, inline body or chunked body that the command names. Chunks bypass the main thread. */
export async function openFeed(db: Database, { key, command, inlineBody }: ParseTask): Promise<OpenedFeed> {
  const { body, charset } = command;
  if (body.in === 'upload') {
    const upload = await openUpload(db, body.id);
    return { charset: upload.charset ?? undefined, openStream: upload.readChunks };
  }
  return {
    charset,
    async *openStream() {
      if (body.in === 'message') return yield inlineBody;
      bus ??= await openBusConnection('parser', getThreadSettings());
      yield* readBody(bus, key, body.sequences);
    },
  };
}
