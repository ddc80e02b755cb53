// Installs and builds incrementally, and prints npm's output only on failure.
// It runs before any package is installed, so it imports none.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import '../apps/cli/src/check-node-version.js';

const INSTALL_STAMP_PATH = 'node_modules/.calbus-installed';
const lockfileHash = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');

// As npm's `prepare` step, this runs inside an install, which may have omitted the build tools.
const isPrepareStep = process.argv.includes('--installed');
if (isPrepareStep && !existsSync('node_modules/turbo')) process.exit(0);

if (
  !isPrepareStep &&
  (!existsSync(INSTALL_STAMP_PATH) || readFileSync(INSTALL_STAMP_PATH, 'utf8') !== lockfileHash)
) {
  console.error('Installing packages...');
  // The build tools are dev dependencies, which NODE_ENV=production would omit.
  runNpm('install', '--no-save', '--include=dev', '--ignore-scripts');
  writeFileSync(INSTALL_STAMP_PATH, lockfileHash);
}
runNpm('run', 'build');

function runNpm(...args) {
  const env = { ...process.env, TURBO_TELEMETRY_DISABLED: '1' };
  const { status, error, stdout, stderr } = spawnSync('npm', args, { env, encoding: 'utf8' });
  if (status === 0) return;
  console.error(`npm ${args.join(' ')} failed:\n${error?.message ?? stdout + stderr}`);
  process.exit(status ?? 1);
}
