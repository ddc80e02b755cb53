import { type ChildProcess, spawn } from 'node:child_process';

/**
 * Runs the shell `script`, with `argument` as `$0`, when this process exits, even by SIGKILL. A watchdog shell
 * blocks on a pipe whose write end only this process holds, and continues on EOF. Returns a function that cancels it.
 */
export function runOnParentExit(script: string, argument: string): () => void {
  const watchdog = spawn('/bin/sh', ['-c', `read _; ${script}`, argument], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  return () => void watchdog.kill('SIGKILL');
}

export function killOnParentExit(child: ChildProcess, signal: 'INT' | 'KILL'): void {
  child.once('exit', runOnParentExit(`kill -${signal} "$0"; kill -CONT "$0"`, String(child.pid)));
}
