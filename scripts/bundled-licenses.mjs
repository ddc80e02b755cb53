import { readdirSync, readFileSync } from 'node:fs';

/** Returns the licence texts of every package that has a file in the esbuild `metafile`. */
export function formatBundledLicenses(metafile) {
  const packageDirectories = new Set(
    Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const licenseTexts = [...packageDirectories].map((directory) => {
    const { name, license } = JSON.parse(readFileSync(`${directory}/package.json`, 'utf8'));
    const licenseFile = readdirSync(directory).find((fileName) => /^licen[cs]e/i.test(fileName));
    return `${name}\n\n${licenseFile ? readFileSync(`${directory}/${licenseFile}`, 'utf8') : `${license}\n`}`;
  });
  return licenseTexts.join('\n');
}
