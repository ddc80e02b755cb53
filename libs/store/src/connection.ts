import { createUnavailableError } from '@calbus/protocol';
import { type PostgresPoolClient, sql } from 'kysely';
import pg from 'pg';
import { getLocalSettingsSql } from './session.ts';

const PREPARED_MARKER = '/* prepared */';
const PIPELINED_MARKER = `${PREPARED_MARKER} /* pipelined */`;

/**
 * Prefix that makes each connection prepare the statement once. Use it for frequent statements with few text
 * variants, whose planning costs more than their execution. It has no effect through a pooler.
 */
export const PREPARED_SQL_PREFIX = sql.raw(PREPARED_MARKER);

/**
 * Prefix for a prepared statement, inside a transaction, that shares the next statement's round trip. Its error is
 * thrown by the next statement, and its `rows` are empty until that statement completes.
 */
export const PIPELINED_SQL_PREFIX = sql.raw(PIPELINED_MARKER);

const statementNames = new Map<string, string>();

function getStatementName(text: string): string | undefined {
  if (!text.startsWith(PREPARED_MARKER)) return undefined;
  return statementNames.getOrInsertComputed(text, () => `calbus_${statementNames.size}`);
}

const TRANSACTION_START_PATTERN = /^(begin$|start transaction )/;

/** SQLSTATEs for connection failure, server shutdown or startup, too many connections and session timeout. */
const OUTAGE_SQLSTATE_PATTERN = /^(08|57P|53300|25P03)/;

function isOutage(error: unknown): boolean {
  return !(error instanceof pg.DatabaseError) || OUTAGE_SQLSTATE_PATTERN.test(error.code ?? '');
}

function mapOutageError(error: unknown): unknown {
  return isOutage(error) ? Object.assign(createUnavailableError('database'), { cause: error }) : error;
}

/** Checks out a connection that reports an outage as a 503 and is never reused after one. */
export async function acquireConnection(pool: pg.Pool): Promise<PostgresPoolClient> {
  const client = await pool.connect().catch((error: unknown) => Promise.reject(mapOutageError(error)));
  const localSettingsSql = getLocalSettingsSql(client);
  let isInTransaction = false;
  let isBroken = false;
  let pendingError: unknown;
  let rootCause: unknown;

  function sendStatement(text: string, values: unknown[] = []): Promise<pg.QueryResult | undefined> {
    // Corking writes all statements of one tick in one packet.
    const { stream } = client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    const name = localSettingsSql ? undefined : getStatementName(text);
    return client.query({ text, values, name }).catch((error: unknown) => {
      isBroken ||= isOutage(error);
      // 25P02 (transaction is aborted) results from an earlier error, which is reported instead.
      if ((error as pg.DatabaseError).code !== '25P02' || !rootCause) rootCause = mapOutageError(error);
      pendingError ??= rootCause;
      return undefined;
    });
  }

  /** A pooler retains no state between transactions, so a lone statement gets one, in the same round trip. */
  async function sendWithSettings(
    settingsSql: string,
    text: string,
    values: unknown[],
  ): Promise<pg.QueryResult | undefined> {
    if (TRANSACTION_START_PATTERN.test(text)) return sendStatement(`${text}; ${settingsSql}`);
    const [, result] = await Promise.all([
      sendStatement(`begin; ${settingsSql}`),
      sendStatement(text, values),
      sendStatement('commit'),
    ]);
    return result;
  }

  async function executeQuery(text: string, values: unknown[]): Promise<Partial<pg.QueryResult> | undefined> {
    // Fail immediately, or the rollback would queue behind the hung statement.
    if (isBroken) throw pendingError ?? createUnavailableError('database');
    const resultPromise =
      localSettingsSql && !isInTransaction
        ? sendWithSettings(localSettingsSql, text, values)
        : sendStatement(text, values);
    // Kysely checks out a connection for one statement or one transaction.
    const startsTransaction = TRANSACTION_START_PATTERN.test(text);
    isInTransaction ||= startsTransaction;
    if (startsTransaction || text.startsWith(PIPELINED_MARKER)) {
      const rows: unknown[] = [];
      void resultPromise.then((result) => rows.push(...(result?.rows ?? [])));
      return { rows };
    }
    // Results arrive in order, so all earlier statements have completed when this one has.
    const result = await resultPromise;
    const error = pendingError;
    pendingError = undefined;
    if (error) throw error;
    return result;
  }

  return {
    query: executeQuery as unknown as PostgresPoolClient['query'],
    release: () => client.release(isBroken),
  };
}
