// Bundles apps/web into dist/web. Asset names include a content hash, so browsers may cache them indefinitely.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { formatBundledLicenses } from './bundled-licenses.mjs';
import { inlineRoutesPlugin } from './inline-routes.mjs';

const OUTPUT_DIRECTORY = 'dist/web';

const { metafile, outputFiles } = await build({
  entryPoints: ['main.tsx', 'styles.css', 'logo.svg'].map((file) => `apps/web/src/${file}`),
  outdir: `${OUTPUT_DIRECTORY}/assets`,
  publicPath: '/assets',
  entryNames: '[name]-[hash]',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  target: ['chrome120', 'firefox120', 'safari17'],
  loader: { '.woff2': 'file', '.ics': 'file', '.svg': 'copy' },
  // The client imports `ws` only under Node.
  external: ['ws'],
  plugins: [inlineRoutesPlugin],
  metafile: true,
  write: false,
  logLevel: 'warning',
});

rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
mkdirSync(`${OUTPUT_DIRECTORY}/assets`, { recursive: true });
for (const { path, contents } of outputFiles) {
  writeFileSync(path, contents);
  if (!path.endsWith('.woff2')) writeFileSync(`${path}.gz`, gzipSync(contents));
}

let indexHtml = readFileSync('apps/web/index.html', 'utf8');
for (const [path, { entryPoint, inputs }] of Object.entries(metafile.outputs)) {
  const sourcePath = entryPoint ?? Object.keys(inputs)[0] ?? '';
  indexHtml = indexHtml.replace(`%${basename(sourcePath)}%`, `/assets/${basename(path)}`);
}
writeFileSync(`${OUTPUT_DIRECTORY}/index.html`, indexHtml);
writeFileSync(`${OUTPUT_DIRECTORY}/LICENSES.txt`, formatBundledLicenses(metafile));
