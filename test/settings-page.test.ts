import { readFileSync } from 'node:fs';
import { Settings } from '@calbus/runtime';
import { runCalbus } from '@calbus/testkit';
import { expect, test } from 'vitest';
import { settingsPageMarkdown } from '../scripts/settings-page.ts';

test('docs/settings.md is what `npm run docs:settings` writes', () => {
  expect(readFileSync('docs/settings.md', 'utf8')).toBe(settingsPageMarkdown);
});

test('`calbus up --help` lists every setting', async () => {
  const { code, stdout } = await runCalbus(['up', '--help']);
  expect(code).toBe(0);
  for (const name of Object.keys(Settings.shape)) expect(stdout).toContain(`  ${name} `);
});
