import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../src/index.ts';

test('each database is migrated and isolated from the others', async () => {
  const databases = await Promise.all([
    createDatabase(),
    createDatabase(),
    createDatabase({ migrated: false }),
  ]);
  for (const database of databases) onTestFinished(database.drop);
  await databases[0].db.schema.createTable('extra').addColumn('id', 'integer').execute();

  const [firstTables, secondTables, unmigratedTables] = await Promise.all(
    databases.map(async ({ db }) => (await db.introspection.getTables()).map((table) => table.name)),
  );
  expect(firstTables).toEqual(expect.arrayContaining(['calendars', 'extra']));
  expect(secondTables).toEqual(firstTables.filter((name) => name !== 'extra'));
  expect(unmigratedTables).toEqual([]);
});
