// A table's owner is the module that declares it in `declare module '@calbus/store'`. Only the owner may write it.
import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

/** Each pattern captures the table name, or captures nothing if the name is computed. */
const WRITE_PATTERNS = [
  /\.(?:insertInto|updateTable|deleteFrom|mergeInto)\(\s*(?:'(\w+))?/g,
  /(?<!function )\bbuildBulkUpdate(?:<.*>)?\(\s*(?:'(\w+))?/g,
  /(?<!function )\bdeleteInBatches\([^,]+,\s*(?:'(\w+))?/g,
  /\b(?:insert\s+into|delete\s+from|merge\s+into|truncate(?:\s+table)?|update)\s+(?:only\s+)?(?:"?(\w+)|\$\{)/gi,
];
const COMMENT_LINE = /^\s*(\/\/|\/?\*).*$/gm;

const files = globSync('{apps,libs,services}/*/src/**/*.ts', { exclude: ['libs/testkit/**'] }).map(
  (path) => ({
    path,
    // A module is a feature directory in the gateway, and a package elsewhere.
    moduleName: path.match(/^services\/gateway\/src\/[^/]+(?=\/)|^[^/]+\/[^/]+/)[0],
    isMigration: path.startsWith('libs/store/src/migrations/'),
    source: readFileSync(path, 'utf8').replace(COMMENT_LINE, ''),
  }),
);

const listCaptures = (text, pattern) => Array.from(text.matchAll(pattern), ([, capture]) => capture);

const declarations = files.flatMap(({ moduleName, source }) =>
  listCaptures(source, /^declare module '@calbus\/store' \{(.*?)^\}/gms)
    .flatMap((block) => listCaptures(block, /^ {4}(\w+):/gm))
    .map((table) => [table, moduleName]),
);
const ownerByTable = new Map(declarations);

/** A write with a computed table name counts as a write to every table that is a string literal in `source`. */
function findWrittenTables(source) {
  const names = WRITE_PATTERNS.flatMap((pattern) => listCaptures(source, pattern)).flatMap(
    (name) => name ?? listCaptures(source, /'(\w+)'/g),
  );
  return [...new Set(names)].filter((name) => ownerByTable.has(name));
}

test.each([
  ["db.insertInto('jobs')", ['jobs']],
  ["db.updateTable(\n'jobs as j')", ['jobs']],
  ["db.deleteFrom(isUser ? 'users' : 'tokens')", ['users', 'tokens']],
  ["buildBulkUpdate<Row>('jobs', columns, rows)", ['jobs']],
  ["deleteInBatches(\ndb,\n'jobs', condition)", ['jobs']],
  ['with d as (delete from events) INSERT INTO jobs', ['events', 'jobs']],
  ['update jobs j set epoch = 1 from calendars', ['jobs']],
  ['select from jobs for update skip locked', []],
])('findWrittenTables(%j) returns %j', (source, expectedTables) => {
  expect(findWrittenTables(source)).toEqual(expectedTables);
});

test('every table that a migration creates has exactly one owner', () => {
  const createdTables = files
    .filter(({ isMigration }) => isMigration)
    .flatMap(({ source }) => listCaptures(source, /create table (\w+)/g));
  expect(declarations.map(([table]) => table).sort()).toEqual(createdTables.sort());
});

test('only the owner of a table writes it', () => {
  const violations = files
    .filter(({ isMigration }) => !isMigration)
    .flatMap(({ path, moduleName, source }) =>
      findWrittenTables(source)
        .filter((table) => ownerByTable.get(table) !== moduleName)
        .map((table) => `${path} writes ${table}, which ${ownerByTable.get(table)} owns`),
    );
  expect(violations).toEqual([]);
});

test('docs/architecture.md lists the owner of every table', () => {
  const [section] = readFileSync('docs/architecture.md', 'utf8').match(
    /^## Table ownership$.*?(?=^## |$(?!.))/ms,
  );
  const documentedOwners = [...section.matchAll(/^\| `(.+?)` \|(.*)/gm)].flatMap(([, moduleName, cell]) =>
    listCaptures(cell, /`(\w+)`/g).map((table) => [table, moduleName]),
  );
  expect(new Map(documentedOwners)).toEqual(ownerByTable);
});
