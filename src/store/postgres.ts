import {
  CompiledQuery,
  type DatabaseConnection,
  Kysely,
  PostgresDialect,
  PostgresDriver,
  type TransactionSettings,
} from "kysely";
import { MINUTE, SECOND } from "../crypto/time.js";
import { createPool } from "./postgres-pool.js";
import type { Schema } from "./schema.js";
import { LOCK_WAIT, type Use } from "./sql.js";

// Each transaction states the settings that it relies on. So no default of the server and no option in the URL can
// change them, and a pooler such as PgBouncer is given no startup parameter and left no session state.

/** How long a query may go unanswered, and a writer may sit idle while it holds the ledger's head. */
const SILENCE = 10 * SECOND;

/** An audit's longest query counts a table. A copy or a migration has no bound. */
const ANSWER_WITHIN: Partial<Record<Use, number>> = { serving: SILENCE, reading: 10 * MINUTE };

/** Writers queue on the head's row lock, and each must then see what the last one committed. */
const BEGIN_WRITING = `
  begin isolation level read committed;
  set local lock_timeout = ${LOCK_WAIT};
  set local idle_in_transaction_session_timeout = ${SILENCE};
  set local extra_float_digits = 3;
  select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') <> 'remote_apply'`;

const BEGIN_READING = `
  begin isolation level repeatable read read only;
  set local idle_in_transaction_session_timeout = 0;
  set local extra_float_digits = 3`;

class Driver extends PostgresDriver {
  override async beginTransaction(connection: DatabaseConnection, { accessMode }: TransactionSettings): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw(accessMode === "read only" ? BEGIN_READING : BEGIN_WRITING));
  }

  /** A connection that cannot roll back is discarded. Its error would hide the one that ended the transaction. */
  override async rollbackTransaction(connection: Parameters<PostgresDriver["rollbackTransaction"]>[0]): Promise<void> {
    await super.rollbackTransaction(connection).catch(() => {});
  }
}

export function connectPostgres(url: string, use: Use, poolSize: number): Kysely<Schema> {
  const config = { pool: createPool(url, poolSize, ANSWER_WITHIN[use]) };
  const dialect = Object.assign(new PostgresDialect(config), { createDriver: () => new Driver(config) });
  return new Kysely({ dialect });
}
