import { SetupError } from '@calbus/runtime/setup-error';
import pg from 'pg';

/** The Postgres message is appended to the hint. It names the user or the database, but never the password. */
const HINTS_BY_SQLSTATE: Record<string, string> = {
  '28P01': 'Postgres rejected the user or password in DATABASE_URL',
  '28000': 'Postgres rejected the user in DATABASE_URL',
  '3D000': 'Create the database that DATABASE_URL names, and calbus will create its tables',
  '42501': 'The user in DATABASE_URL must own the database',
  '42P07': 'The database in DATABASE_URL contains tables of another application. Use an empty database',
  '25006': 'DATABASE_URL must name the primary, not a read-only replica',
};

/** Hints by message pattern, for driver errors, which have no SQLSTATE, and PgBouncer's, which all have 08P01. */
const HINTS_BY_MESSAGE: [RegExp, string][] = [
  [/client password must be/, 'Postgres requires a password, and DATABASE_URL has none'],
  [/does not support SSL|certificate/, "DATABASE_URL's sslmode or sslrootcert does not match the server"],
  [/authentication failed|no such user/, 'The pooler rejected the user or password in DATABASE_URL'],
  [/no such database/, 'The database in DATABASE_URL is not in the configuration of the pooler'],
  [
    /unsupported startup parameter/,
    'The pooler rejected a parameter of DATABASE_URL. Write a Postgres setting as options=-c%20NAME%3DVALUE',
  ],
  [/parameter "/, 'Postgres rejected a setting in the options of DATABASE_URL'],
];

/** Validates `url` first: the driver accepts almost any string as a database name, and its errors quote the URL. */
export function assertValidDatabaseUrl(url: string): void {
  const malformedUrlError = new SetupError(
    'DATABASE_URL must have the form postgres://user:password@host:5432/database. ' +
      'In a password, write # as %23, / as %2F and ? as %3F.',
  );
  if (!/^postgres(ql)?:\/\//i.test(url)) throw malformedUrlError;
  try {
    new pg.Client(url);
  } catch (error) {
    const { path, code } = error as NodeJS.ErrnoException;
    throw path
      ? new SetupError(`DATABASE_URL names ${path}, which cannot be read (${code}).`)
      : malformedUrlError;
  }
}

/** Converts an initial connection `error` to a SetupError if it is a configuration error, else returns it. */
export function toSetupError(error: unknown): unknown {
  const { message, code = '' } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  const hint = HINTS_BY_SQLSTATE[code] ?? HINTS_BY_MESSAGE.find(([pattern]) => pattern.test(message))?.[1];
  return hint ? new SetupError(`${hint} (${message}).`) : error;
}
