// Bundles the workspaces into dist/. The root package's dependencies stay external, and its dev dependencies are inlined.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { formatBundledLicenses } from './bundled-licenses.mjs';
import { inlineRoutesPlugin } from './inline-routes.mjs';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Loaded as hundreds of small files, these packages would add 250 ms to the startup of each process and thread. */
const INLINED_PACKAGES = [
  '@exodus/bytes',
  'kysely',
  'zod',
  ...['core', 'resources', 'sdk-metrics', 'semantic-conventions'].map((name) => `@opentelemetry/${name}`),
];

/** Imports that writing an invoice's XML never uses, by importer. They would add 400 ms to the first invoice. */
const UNUSED_IMPORTS = {
  '@e-invoice-eu/core': [
    '@cantoo/pdf-lib',
    '@e965/xlsx',
    '@esgettext/runtime',
    'ajv/dist/2019.js',
    'tmp-promise',
  ],
  xmlbuilder2: ['js-yaml', './XMLBuilderCBImpl'],
};

const omitUnusedImportsPlugin = {
  name: 'omit-unused-imports',
  setup(pluginBuild) {
    for (const [packageName, paths] of Object.entries(UNUSED_IMPORTS)) {
      const filter = new RegExp(`^(${paths.join('|')})$`);
      pluginBuild.onResolve({ filter }, ({ path, importer }) =>
        importer.replaceAll('\\', '/').includes(`node_modules/${packageName}/`)
          ? { path, namespace: 'unused' }
          : null,
      );
    }
    pluginBuild.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {};' }));
  },
};

/** A worker thread requires a separate file, so each `services/NAME/src/*.worker.ts` is an entry point. */
const workerEntryPoints = readdirSync('services').flatMap((service) =>
  readdirSync(`services/${service}/src`)
    .filter((file) => file.endsWith('.worker.ts'))
    .map((file) => [file.replace(/\.ts$/, ''), `services/${service}/src/${file}`]),
);

// dist/web is written by bundle-web.mjs, which runs concurrently.
mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) if (name !== 'web') rmSync(`dist/${name}`, { recursive: true });
const { metafile } = await build({
  entryPoints: {
    calbus: 'apps/cli/src/index.ts',
    client: 'libs/client/src/index.ts',
    ical: 'libs/ical/src/public.ts',
    ...Object.fromEntries(workerEntryPoints),
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  // Inlined CommonJS could not require Node's built-in modules from an ES module.
  mainFields: ['module', 'main'],
  target: 'node26',
  external: Object.keys(dependencies).filter((name) => !INLINED_PACKAGES.includes(name)),
  plugins: [inlineRoutesPlugin, omitUnusedImportsPlugin],
  metafile: true,
  logLevel: 'warning',
});
writeFileSync('dist/LICENSES.txt', formatBundledLicenses(metafile));
