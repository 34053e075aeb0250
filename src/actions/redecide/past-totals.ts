import { sql as raw } from "kysely";
import type { StoredRecord } from "../../ledger/records.js";
import { project } from "../../ledger/rules.js";
import type { CountedAction } from "../../policy/history.js";
import type { Policy } from "../../policy/policy.js";
import type { Sql } from "../../store/sql.js";
import { openScratch } from "../../store/store.js";
import type { ActionReader } from "../history/allowed-actions.js";
import { historyProjections } from "../history/projection.js";
import { termsOf } from "../history/terms.js";
import { readTotals } from "../history/totals.js";
import { actionProjections } from "../projection.js";

const RULES = { projections: [actionProjections, historyProjections] };

/**
 * A policy's totals as they would have stood at each point of the ledger. The gate's own projections build them, in a
 * scratch file so that memory does not grow with the ledger.
 */
export class PastTotals {
  private constructor(
    private readonly sql: Sql,
    private readonly policy: Policy,
    private readonly actionOf: ActionReader,
    readonly close: () => Promise<void>,
  ) {}

  static async open(policy: Policy, actionOf: ActionReader): Promise<PastTotals> {
    const { sql, close } = await openScratch();
    // Nothing here is kept, so one transaction that never commits saves a commit for each row.
    await raw`begin`.execute(sql.db);
    return new PastTotals(sql, policy, actionOf, close);
  }

  /** What an action's rules would have read, after the entries that have been applied. */
  read(action: CountedAction): Promise<Map<string, string>> {
    return readTotals(this.sql, this.policy, action);
  }

  async applyDecision(record: StoredRecord<"actionDecided">): Promise<void> {
    const { outcome, redeems } = record.entry;
    if (outcome !== "ALLOW" || this.policy.history.size === 0) return;
    const terms = redeems ? [] : termsOf(this.policy.history.values(), await this.actionOf(record));
    if (redeems ? !(await this.#holds(redeems)) : terms.length === 0) return;
    await project<"actionDecided">(RULES, this.sql, { ...record, detail: { ...record.detail, terms } });
  }

  async applyReport(record: StoredRecord<"actionReported">): Promise<void> {
    if (await this.#holds(record.entry.decisionId)) await project<"actionReported">(RULES, this.sql, record);
  }

  async #holds(id: string): Promise<boolean> {
    return (await this.sql.find("decisions", { id })) !== undefined;
  }
}
