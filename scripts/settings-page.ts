// Generates docs/settings.md from the settings schema.
import { writeFileSync } from 'node:fs';
import { describeSettings } from '@calbus/runtime/describe-settings';

const tableRows = describeSettings().map(
  ({ name, defaultValue, description }) => `| \`${name}\` | ${defaultValue} | ${description} |`,
);

export const settingsPageMarkdown = `<!-- Written by \`npm run docs:settings\` from libs/runtime/src/settings.ts. -->

# Settings

Every setting is an environment variable, and an empty one is unset. A wrong value stops the start with a message that
names it. \`calbus up\` needs none of them, and \`calbus up --help\` lists them. Give every service the same values, apart
from addresses and slots. [Deploying](deploying.md#services) says which service needs which.

| Variable | Default | Meaning |
|---|---|---|
${tableRows.join('\n')}

The standard \`OTEL_*\` variables turn on [traces](tracing.md) and pushed [metrics](monitoring.md#metrics).
[Fetching](fetching.md) covers outbound proxies, and [the command line](cli.md#finding-the-gateway) its own variables.
`;

if (process.argv.includes('--write')) writeFileSync('docs/settings.md', settingsPageMarkdown);
