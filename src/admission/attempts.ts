import { DAY } from "../crypto/time.js";
import type { Transaction } from "../ledger/ledger.js";
import { credentialStandingOf } from "../standing/standing.js";
import { prepared, type Sql } from "../store/sql.js";
import { currentCredential, type Holder } from "./applications.js";

const applicationsOf = (db: Sql["db"], { agent, policy_id }: Holder) =>
  db.selectFrom("applications").select("opened_at").where("agent", "=", agent).where("policy_id", "=", policy_id);

const latestAttempts = prepared((db, args: Holder & { count: number }) =>
  applicationsOf(db, args).where("renews", "is", null).orderBy("position", "desc").limit(args.count),
);

const renewalOf = prepared((db, args: Holder & { id: string; issued: number }) =>
  applicationsOf(db, args).where("position", ">", args.issued).where("renews", "=", args.id).limit(1),
);

/** When the agent may next open an application that counts against its daily attempts. */
export async function nextAttemptAt(sql: Sql, holder: Holder, maxAttempts: number): Promise<number> {
  const attempts = await sql.all(latestAttempts, { count: maxAttempts, ...holder });
  return (attempts[maxAttempts - 1]?.opened_at ?? -Infinity) + DAY;
}

/** Each admission in force earns one application that uses no daily attempt. Gives its credential's id, if that is unused. */
export async function unusedRenewal({ sql, now }: Transaction, holder: Holder): Promise<string | undefined> {
  const credential = await currentCredential(sql, holder);
  if (!credential?.id || credentialStandingOf(credential, now) !== "admitted") return undefined;
  const used = await sql.first(renewalOf, { id: credential.id, issued: credential.issued_position ?? 0, ...holder });
  return used ? undefined : credential.id;
}
