// Plain JavaScript with no imports, so that any Node version can run it before newer syntax is parsed.
const MIN_NODE_MAJOR = 26;

if (Number.parseInt(process.versions.node, 10) < MIN_NODE_MAJOR) {
  console.error(
    `calbus requires Node ${MIN_NODE_MAJOR} or later, and this is Node ${process.versions.node}.`,
  );
  process.exit(1);
}
if (!('Temporal' in globalThis)) {
  console.error(
    `calbus requires Temporal, which this build of Node ${process.versions.node} omits. Use a build from nodejs.org.`,
  );
  process.exit(1);
}
