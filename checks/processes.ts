import { execFile, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { killOnParentExit } from '@calbus/private-servers';

/** Runs `program` and resolves to its stdout. On failure, the error message includes stderr and stdout. */
export async function runProgram(program: string, args: string[], options: object = {}): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return String(stdout);
}

export interface Daemon {
  getOutput(): string;
  stop(signal?: NodeJS.Signals): Promise<unknown>;
}

export function startDaemon(program: string, args: string[], options: SpawnOptions = {}): Daemon {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  killOnParentExit(child, 'INT');
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      output += text;
    });
  }
  return {
    getOutput: () => output,
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
}
