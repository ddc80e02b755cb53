import { type ChildProcess, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { killOnParentExit } from '@calbus/private-servers';
import { waitUntil } from './wait-until.ts';

/** Environment variables. A value of `undefined` unsets the variable. */
export type Env = Record<string, string | number | undefined>;

export type LogLine = { msg?: string } & Record<string, unknown>;

export interface ExitStatus {
  code: number | null;
  signal: NodeJS.Signals | null;
}

const CALBUS_SCRIPT_PATH = fileURLToPath(new URL('../../../dist/calbus.js', import.meta.url));

/** These variables are not inherited, so that a test never uses the developer's servers or data. */
const CALBUS_ENV_NAME_PATTERN = /^(CALBUS_|OTEL_|NATS_URL$|DATABASE_URL$)/;

/** Runs the built `calbus` command as a child process. The constructor spawns it, and it is killed on parent exit. */
export class CalbusProcess {
  readonly args: string[];
  /** The output, accumulated across restarts. `logs` contains the parsed JSON lines of `stderr`. */
  stdout = '';
  stderr = '';
  readonly logs: LogLine[] = [];
  /** The listen URL of `gateway` or `up`. Empty until the process is ready. */
  url = '';
  exited!: Promise<ExitStatus>;
  running = false;
  #env: Env;
  #child!: ChildProcess;
  #isReady = false;

  constructor(args: string[], env: Env = {}) {
    this.args = args;
    this.#env = env;
    this.#spawnChild();
  }

  get pid(): number {
    return this.#child.pid as number;
  }

  /** Waits for the "ready" log line. Throws with `stderr` if the process exits first, or after 55 s. */
  async waitUntilReady(): Promise<this> {
    await waitUntil(() => this.#isReady || !this.running, { timeoutMs: 55_000 }).catch(() => {});
    if (!this.#isReady)
      throw new Error(`calbus ${this.args.join(' ')} did not become ready:\n${this.stderr}`);
    return this;
  }

  /** Sends `signal` and waits until the process exits. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<ExitStatus> {
    this.#child.kill(signal);
    this.resume();
    return this.exited;
  }

  pause(): void {
    this.#child.kill('SIGSTOP');
  }

  resume(): void {
    this.#child.kill('SIGCONT');
  }

  /** Kills the process if it is running, and starts it on the same port, with `env` merged into its environment. */
  async restart(env: Env = {}): Promise<this> {
    await this.kill();
    this.#env = { ...this.#env, ...(this.url && { CALBUS_PORT: new URL(this.url).port }), ...env };
    this.#spawnChild();
    return this.waitUntilReady();
  }

  #spawnChild(): void {
    const inheritedEntries = Object.entries(process.env).filter(
      ([name]) => !CALBUS_ENV_NAME_PATTERN.test(name),
    );
    // `spawn` converts numbers to strings and omits undefined values.
    const env = { ...Object.fromEntries(inheritedEntries), ...this.#env } as NodeJS.ProcessEnv;
    const child = spawn(process.execPath, [CALBUS_SCRIPT_PATH, ...this.args], {
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    killOnParentExit(child, 'KILL');
    this.#child = child;
    this.#isReady = false;
    this.running = true;
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      this.stdout += text;
    });
    createInterface(child.stderr).on('line', (line) => this.#recordStderrLine(line));
    this.exited = new Promise((resolve) => {
      child.once('close', (code, signal) => {
        this.running = false;
        resolve({ code, signal });
      });
    });
  }

  #recordStderrLine(line: string): void {
    this.stderr += `${line}\n`;
    if (process.env.TESTKIT_LOGS) console.error(`[${this.args[0]} ${this.pid}] ${line}`);
    if (!/^\{".*\}$/.test(line)) return;
    const logLine: LogLine = JSON.parse(line);
    this.logs.push(logLine);
    if (logLine.msg !== 'ready') return;
    if (typeof logLine.url === 'string') this.url = logLine.url;
    // `up` may log "ready" for each service first. Only the line with `url` marks `up` itself as ready.
    this.#isReady =
      this.#isReady || typeof logLine.url === 'string' || !['up', 'gateway'].includes(this.args[0] ?? '');
  }
}

/** Runs a command such as `calbus list` until it exits. */
export async function runCalbus(
  args: string[],
  env: Env = {},
): Promise<ExitStatus & { stdout: string; stderr: string }> {
  const calbusProcess = new CalbusProcess(args, env);
  const exitStatus = await calbusProcess.exited;
  return { ...exitStatus, stdout: calbusProcess.stdout, stderr: calbusProcess.stderr };
}
