import type { Gate } from "../gate/gate.js";
import type { Transaction } from "../ledger/ledger.js";
import { existing } from "../ledger/projection.js";
import type { CredentialRow } from "../store/schema.js";
import { prepared } from "../store/sql.js";
import { closeApplication, endCredential } from "./applications.js";

const AT_ONCE = 64;

const DEADLINES = (["adverse_at", "lapses_at", "reexamine_by"] as const).map((column) =>
  prepared((db, { now }: { now: number }) =>
    db.selectFrom("credentials").selectAll().where(column, "<=", now).orderBy(column).limit(AT_ONCE),
  ),
);

/** Records the end of each credential and offer whose deadline has passed, which sets its status bit. */
export async function enforceDeadlines(gate: Gate): Promise<void> {
  for (const due of DEADLINES) {
    for (let more = await gate.ledger.sql.first(due, { now: gate.clock() }); more; ) {
      more = await gate.ledger.write(async (transaction) => {
        const credentials = await transaction.sql.all(due, transaction);
        for (const credential of credentials) await end(transaction, gate, credential);
        return credentials[AT_ONCE - 1];
      });
    }
  }
}

async function end(transaction: Transaction, gate: Gate, credential: CredentialRow): Promise<void> {
  const { sql, now } = transaction;
  if (credential.id === null) {
    const application = existing(await sql.find("applications", { id: credential.application_id, state: "offered" }));
    return closeApplication(transaction, gate, application, "lapsed");
  }
  const cause = now >= (credential.adverse_at ?? Infinity) ? "adverseVerdict" : "reexamination";
  return endCredential(transaction, gate, credential, cause);
}
