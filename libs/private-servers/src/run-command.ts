import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { SetupError } from '@calbus/runtime/setup-error';

/**
 * Returns the stdout of `program`, or throws on a non-zero exit code. `directoryFd` is inherited as descriptor
 * 3.
 */
export async function runCommand(
  program: string,
  args: string[],
  { directoryFd, ...options }: SpawnOptions & { directoryFd?: number } = {},
): Promise<string> {
  const child = spawn(program, args, {
    ...options,
    stdio: ['ignore', 'pipe', 'pipe', directoryFd ?? 'ignore'],
  });
  const output = { stdout: '', stderr: '' };
  for (const streamName of ['stdout', 'stderr'] as const) {
    child[streamName]?.setEncoding('utf8').on('data', (text: string) => {
      output[streamName] += text;
    });
  }
  const [exitCode] = await once(child, 'close');
  if (exitCode !== 0) throw new SetupError(`${basename(program)} failed: ${getLastLines(output.stderr)}`);
  return output.stdout;
}

export function getLastLines(text: string): string {
  return text.trim().split('\n').slice(-6).join('\n');
}
