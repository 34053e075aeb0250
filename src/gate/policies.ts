import { digest, randomSalt } from "../crypto/digest.js";
import { canonicalJson } from "../crypto/json.js";
import type { PolicyRef } from "../evidence/entries.js";
import type { Ledger, Transaction } from "../ledger/ledger.js";
import { LedgerFault, readRecord } from "../ledger/records.js";
import { compilePolicy, type Policy } from "../policy/policy.js";
import { InvalidFile, type Problem } from "../policy/problems.js";
import { type PolicyTerms, termsOf } from "../policy/published.js";
import { signalsFor } from "../policy/rules.js";
import { prepared, type Sql } from "../store/sql.js";

export interface HeldPolicy {
  ref: PolicyRef;
  policy: Policy;
  terms: PolicyTerms;
  /** Secret: with it, a candidate could search for an easy draw. */
  salt: string;
}

export interface PolicyFile {
  policy: Policy;
  /** Where its `version` is written. */
  at: Pick<Problem, "file" | "line">;
  /** Where YAML read something other than what was probably meant. */
  warnings: Problem[];
}

type Named = Pick<PolicyRef, "id" | "version">;

const newest = prepared((db, { id }: { id: string }) =>
  db.selectFrom("policies").select(["digest", "position"]).where("id", "=", id).orderBy("position", "desc").limit(1),
);

const byVersion = prepared((db, { id, version }: Named) =>
  db.selectFrom("policies").select(["digest", "position"]).where("id", "=", id).where("version", "=", version),
);

/** Published policies. They are read from the ledger, so every server that shares it follows the newest version at once. */
export class Policies {
  /** The ids whose folders are in this gate's home. Under any other, nobody applies or acts. */
  ids: readonly string[] = [];
  #idByPath = new Map<string, string>();
  readonly #byDigest = new Map<string, HeldPolicy>();

  async current(sql: Sql, id: string): Promise<HeldPolicy | undefined> {
    const [row] = this.ids.includes(id) ? await sql.lookUp(newest, { id }) : [];
    return row && this.#open(sql, row);
  }

  /** Any version that was ever published. */
  async find(sql: Sql, named: Named): Promise<HeldPolicy | undefined> {
    const row = await sql.first(byVersion, named);
    return row && this.#open(sql, row);
  }

  /** The version that an application or a credential is under. */
  async of(sql: Sql, row: { policy_id: string; policy_version: string }): Promise<HeldPolicy> {
    const held = await this.find(sql, { id: row.policy_id, version: row.policy_version });
    if (!held) throw new LedgerFault(`the policy ${row.policy_id}/${row.policy_version} is missing`);
    return held;
  }

  async list(sql: Sql): Promise<HeldPolicy[]> {
    return (await Promise.all(this.ids.map((id) => this.current(sql, id)))).filter((held) => held !== undefined);
  }

  /**
   * False if no loaded policy reads signals for this operation, which saves the reads before the write. If a version that
   * another server has just published does read some, that one decision is incomplete.
   */
  mayReadSignals(operation: string): boolean {
    return [...this.#byDigest.values()].some(({ policy }) => signalsFor(policy, operation).length > 0);
  }

  /** Publishes the versions that are new: all of them, or none. */
  async publish(ledger: Ledger, files: readonly PolicyFile[]): Promise<void> {
    const oldestFirst = files.toSorted((a, b) =>
      a.policy.version.localeCompare(b.policy.version, "en", { numeric: true }),
    );
    const write = async (transaction: Transaction): Promise<void> => {
      for (const file of oldestFirst) await publishIfNew(transaction, file);
      for (const file of oldestFirst) await refuseIfSuperseded(transaction.sql, file, files);
    };
    // Urgent, so that a gate can start on a full disk, and take revocations.
    await ledger.write(write, undefined, "urgent");
    for (const { policy } of files) {
      const row = await ledger.sql.first(newest, { id: policy.id });
      if (!row) continue;
      // A damaged entry must not keep the gate from starting, or nobody could revoke.
      await this.#open(ledger.sql, row).catch((error) => {
        if (!(error instanceof LedgerFault)) throw error;
        return ledger.setFault(error.message);
      });
    }
  }

  /** Serves the ids of these published files. A file that was refused goes on serving the id that it had. */
  serve(published: readonly PolicyFile[], refusedPaths: readonly string[] = []): void {
    this.#idByPath = new Map([
      ...[...this.#idByPath].filter(([path]) => refusedPaths.includes(path)),
      ...published.map(({ at, policy }) => [at.file, policy.id] as const),
    ]);
    this.ids = [...new Set(this.#idByPath.values())].sort();
  }

  async #open(sql: Sql, row: { digest: string; position: number }): Promise<HeldPolicy> {
    const known = this.#byDigest.get(row.digest);
    if (known) return known;
    const { entry, detail } = await readRecord(sql, "policyPublished", { position: row.position });
    const { definition, examSalt: salt } = detail;
    const held = { ref: entry.policy, policy: compilePolicy(definition), terms: termsOf(definition, salt), salt };
    this.#byDigest.set(entry.policy.digest, held);
    return held;
  }
}

const RAISE = "raise the version, since a published one never changes meaning";

async function publishIfNew(transaction: Transaction, { policy, at }: PolicyFile): Promise<void> {
  const { id, version, definition } = policy;
  const published = await transaction.sql.find("policies", { id, version });
  if (!published) {
    const examSalt = randomSalt();
    const ref = { id, version, digest: digest(termsOf(definition, examSalt)) };
    await transaction.record("policyPublished", { policy: ref }, { definition, examSalt });
  } else if (published.definition !== canonicalJson(definition)) {
    throw new InvalidFile([
      { ...at, message: `${id} ${version} or its prose differs from what was published`, fix: RAISE },
    ]);
  }
}

/** Refuses an old version's file, since putting it back would not bring its rules back. */
async function refuseIfSuperseded(sql: Sql, { policy, at }: PolicyFile, files: readonly PolicyFile[]): Promise<void> {
  const { id, version } = policy;
  const latest = (await sql.list("policies", { id })).reduce((a, b) => (a.position > b.position ? a : b));
  if (files.some((file) => file.policy.id === id && file.policy.version === latest.version)) return;
  const fix = `put ${latest.version} back or, to return to these rules, raise the version`;
  throw new InvalidFile([{ ...at, message: `${id} ${version} is superseded by ${latest.version}`, fix }]);
}
