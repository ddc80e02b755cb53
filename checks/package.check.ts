import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ApiClient, createTempDir, waitUntil } from '@calbus/testkit';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { runProgram, startDaemon } from './processes.ts';

const tempDir = createTempDir();
const repositoryPath = join(tempDir.path, 'calbus.git');
// Isolates the installed package from the checkout, the parent npm process and the developer's calbus settings.
const EXCLUDED_ENV_PATTERN =
  /^(npm_(?!config_(registry|cache|userconfig))|CALBUS_|OTEL_|NATS_URL|DATABASE_URL|NODE_)/;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !EXCLUDED_ENV_PATTERN.test(name))),
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => name === 'NODE_EXTRA_CA_CERTS')),
  PATH: process.env.PATH.replaceAll(/[^:]*node_modules[^:]*:/g, ''),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};
afterAll(tempDir.remove);

/** Commits the working tree to a temporary repository, so that uncommitted changes are checked too. */
beforeAll(async () => {
  await runProgram('git', ['init', '--quiet', '--bare', repositoryPath]);
  const gitArgs = [
    '--git-dir',
    repositoryPath,
    '--work-tree',
    '.',
    '-c',
    'user.name=check',
    '-c',
    'user.email=check',
  ];
  await runProgram('git', [...gitArgs, 'add', '--all']);
  await runProgram('git', [...gitArgs, 'commit', '--quiet', '--no-gpg-sign', '--message=check']);
});

const installSpecFactories = {
  tarball: async () => {
    const tarballName = await runProgram('npm', ['pack', '--silent', '--pack-destination', tempDir.path], {
      env,
    });
    return join(tempDir.path, tarballName.trim());
  },
  git: async () => `git+file://${repositoryPath}`,
};

describe.concurrent.for(Object.keys(installSpecFactories))('installed from %s', (source) => {
  test.concurrent('runs `up`, the web app, exports and both libraries, with types', async ({
    expect,
    onTestFinished,
  }) => {
    const cwd = join(tempDir.path, source);
    mkdirSync(cwd);
    writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
    await runProgram('npm', ['install', await installSpecFactories[source]()], { cwd, env });
    const packageDirectory = join(cwd, 'node_modules/calbus');
    expect(readdirSync(packageDirectory)).not.toContain('libs');

    const dataDir = join(cwd, 'data');
    const options = { cwd, env: { ...env, CALBUS_DATA_DIR: dataDir, CALBUS_PORT: '0' } };
    const upProcess = startDaemon('node_modules/.bin/calbus', ['up'], options);
    onTestFinished(() => upProcess.stop());
    const findGatewayUrl = () => /running at (\S+)\./.exec(upProcess.getOutput())?.[1];
    const url = await waitUntil(findGatewayUrl, { timeoutMs: 120_000 }).catch(() =>
      expect.fail(upProcess.getOutput()),
    );
    const api = new ApiClient(url, readFileSync(join(dataDir, 'admin-token'), 'utf8').trim());

    cpSync('checks/package-consumer/main.ts', join(cwd, 'main.ts'));
    await runProgram(resolve('node_modules/.bin/tsc'), ['--strict', '--module', 'nodenext', 'main.ts'], {
      cwd,
    });
    const script = `
      const feed = fs.readFileSync('node_modules/calbus/samples/contractor.ics');
      import('./main.js').then(async ({ expandAndSyncFeed }) =>
        console.log(JSON.stringify(await expandAndSyncFeed('${url}', '${api.token}', feed))));`;
    const result = JSON.parse(await runProgram(process.execPath, ['--eval', script], options));
    expect(result).toEqual({ state: 'done', storedCount: 35, expandedCount: 35 });

    const assets = (await api.get('/')).body.match(/\/assets\/[^"]+/g);
    expect(assets.length).toBeGreaterThan(0);
    for (const asset of assets) expect((await api.get(asset)).status).toBe(200);
    // Each title requires a different fallback font package.
    for (const title of ['会议', '會議', 'かいぎ', '회의', 'बैठक', 'ประชุม', 'اجتماع']) {
      const entry = { date: '2026-03-02', minutes: 30, title };
      expect((await api.post('/v1/timesheet/entries', entry)).status).toBe(201);
    }
    // These formats load their packages and fonts lazily.
    for (const format of ['pdf', 'xlsx']) {
      const { status } = await api.get('/v1/timesheet', { from: '2026-03-01', to: '2026-04-01', format });
      expect(status).toBe(200);
    }
    const address = { street: '1 Example St', city: 'Berlin', country: 'DE' };
    const retainer = { from: '2026-03-01', monthly: '100', includedMinutes: 60 };
    await api.put('/v1/timesheet/settings', {
      seller: { name: 'Example Consulting', vatId: 'DE123456789', iban: 'DE02120300000000202051', address },
      clients: [{ name: 'Retained', currency: 'EUR', vatRate: '19', address, retainer }],
    });
    const period = { from: '2026-03-01', to: '2026-04-01' };
    const { body } = await api.post('/v1/invoices', { client: 'Retained', ...period, acknowledge: true });
    expect(body).toMatchObject({ invoice: { totalAmount: '119.00' } });
    expect((await api.get('/v1/timesheet/suggestions', period)).status).toBe(200);
    expect(await runProgram('node_modules/.bin/calbus', ['list'], options)).toMatch(/contractor|work/i);
  });
});
