import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';

function runWithPreload(args: string[], preloadSource: string) {
  const preloadUrl = `data:text/javascript,${encodeURIComponent(preloadSource)}`;
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', preloadUrl, ...args], {
    encoding: 'utf8',
    // With an empty PATH, set-up.mjs cannot run npm and rebuild dist/ during other tests if the check regresses.
    env: { PATH: '' },
  });
  return { status, stdout, stderr };
}

describe.each([
  { script: 'dist/calbus.js', args: ['--help'] },
  { script: 'scripts/set-up.mjs', args: [] },
])('$script', ({ script, args }) => {
  // As a string, '8.17.0' sorts after '26'.
  test.each(['25.9.0', '8.17.0'])('prints one line and exits 1 on Node %s', (version) => {
    const preloadSource = `Object.defineProperty(process.versions, 'node', { value: '${version}' });
      delete globalThis.Temporal;`;
    expect(runWithPreload([script, ...args], preloadSource)).toEqual({
      status: 1,
      stdout: '',
      stderr: `calbus requires Node 26 or later, and this is Node ${version}.\n`,
    });
  });

  test('prints one line and exits 1 on a Node build without Temporal', () => {
    expect(runWithPreload([script, ...args], 'delete globalThis.Temporal;')).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^calbus requires Temporal, [^\n]+\n$/),
    });
  });
});
