import { destination, type Logger, pino } from 'pino';
import type { Settings } from './settings.ts';

export type Log = Logger;

const FLUSH_DELAY_MS = 20;

/**
 * Omits all other properties of `error`: they may contain user data, such as a row that Postgres rejected.
 */
function serializeError(error: Error & { code?: unknown }): object {
  const cause = error.cause instanceof Error ? error.cause.message : undefined;
  return { type: error.name, code: error.code, message: error.message, cause, stack: error.stack };
}

const stderr = destination(2);
const bufferedLines: string[] = [];

function flushLines(): void {
  if (bufferedLines.length > 0) stderr.write(bufferedLines.splice(0).join(''));
}
process.once('exit', flushLines);

/** Batches writes, because each one wakes the reading process, which is costly at 1,000 jobs per second. */
function bufferLine(line: string): void {
  if (bufferedLines.push(line) === 1) setTimeout(flushLines, FLUSH_DELAY_MS);
}

export function createLogger(service: string, settings: Settings): Log {
  return pino(
    {
      level: settings.CALBUS_LOG_LEVEL,
      base: { service, pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: serializeError },
    },
    { write: bufferLine },
  );
}
