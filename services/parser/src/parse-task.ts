import type { ChangedJob } from '@calbus/jobs';
import type { JobError, ParseCommand } from '@calbus/protocol';

export interface ParseTask {
  key: string;
  command: ParseCommand;
  inlineBody: Uint8Array;
}

export interface ParseProgress {
  key: string;
  eventCount: number;
}

export interface CommittedSync {
  job: ChangedJob;
  /** Undefined if the sync changed nothing. */
  newVersion: number | undefined;
  commitTimes: { start: number; end: number };
}

/**
 * `fenced`: the job ended or moved to another epoch meanwhile. `lost`: the feed is no longer on the bus. `rejection`
 * is an error of the feed, and `crash` any other.
 */
export type ParseResult = CommittedSync | 'fenced' | 'lost' | { rejection: JobError } | { crash: unknown };
