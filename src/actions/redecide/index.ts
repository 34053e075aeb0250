import { LRUCache } from "lru-cache";
import { existing } from "../../ledger/projection.js";
import { openRecord, type StoredRecord } from "../../ledger/records.js";
import { compilePolicy, type Policy } from "../../policy/policy.js";
import { applyRules, type Ruling } from "../../policy/rules.js";
import type { Action } from "../../protocol/payloads.js";
import { REASONS, type Reason } from "../../protocol/reasons.js";
import { prepared, type Sql } from "../../store/sql.js";
import { verdictOf } from "../checks/rules.js";
import { actionReader } from "../history/allowed-actions.js";
import { pastSignals } from "./past-signals.js";
import { PastTotals } from "./past-totals.js";

/** A ruling, with the number of approvers that it asks for if it escalates. */
export type RulingWithApprovals = Ruling & { approvals?: number };

export interface Redecided {
  decisionId: string;
  at: string;
  action: Action;
  before: RulingWithApprovals;
  after: RulingWithApprovals;
  /** Signals that were not recorded, and that could change `after`. With any, the action is undecided. */
  missing: string[];
}

type Decided = StoredRecord<"actionDecided">;

const RULE_REASONS: readonly Reason[] = REASONS.rules;
const PAGE_SIZE = 128;

const firstDecision = prepared((db, args: { policyId: string; since: number }) =>
  db
    .selectFrom("decisions")
    .select("position")
    .where("policy_id", "=", args.policyId)
    .where("at", ">=", args.since)
    .orderBy("position")
    .limit(1),
);

const entriesFrom = prepared((db, { position }: { position: number }) =>
  db.selectFrom("entries").selectAll().where("position", ">=", position).orderBy("position").limit(PAGE_SIZE),
);

/**
 * Applies a proposed policy's rules to the past actions under its id, oldest first. Each is decided by itself: totals
 * hold what the gate really allowed, and an agent keeps its tier, with the scope that the proposal gives that tier.
 */
export async function* redecide(sql: Sql, proposed: Policy, since: number): AsyncGenerator<Redecided> {
  const actionOf = actionReader(sql);
  const versions = new LRUCache<string, Policy>({
    max: 16,
    fetchMethod: async (version) =>
      compilePolicy(JSON.parse(existing(await sql.find("policies", { id: proposed.id, version })).definition)),
  });

  async function decideAgain(record: Decided): Promise<Redecided> {
    const { decisionId, at } = record.entry;
    const { action, ruling, policyVersion, evaluation, delegationId } = record.detail;
    const published = existing(await versions.fetch(existing(policyVersion)));
    const counted = await actionOf(record);
    const delegation = delegationId === undefined ? undefined : await sql.find("delegations", { id: delegationId });
    const { values, missing } = pastSignals(proposed, published, action.operation, existing(evaluation));
    const after = applyRules(proposed, {
      ...action,
      now: counted.now,
      tier: counted.tier,
      scope: delegation && JSON.parse(delegation.scope),
      signals: values,
      history: await totals.read(counted),
    });
    return {
      decisionId,
      at,
      action,
      before: withApprovals(published, existing(ruling)),
      after: withApprovals(proposed, after),
      missing: after.retryable ? missing : [],
    };
  }

  const earliest = Math.min(since, ...[...proposed.history.values()].map((total) => total.windowStart(since)));
  const totals = await PastTotals.open(proposed, actionOf);
  try {
    for await (const record of recordsSince(sql, proposed.id, earliest)) {
      if (record.entry.kind === "actionReported") await totals.applyReport(record as StoredRecord<"actionReported">);
      if (record.entry.kind !== "actionDecided" || record.entry.policy !== proposed.id) continue;
      const decided = record as Decided;
      if (Date.parse(decided.entry.at) >= since && (await standsForAnAction(sql, decided))) {
        yield await decideAgain(decided);
      }
      await totals.applyDecision(decided);
    }
  } finally {
    await totals.close();
  }
}

async function* recordsSince(sql: Sql, policyId: string, since: number): AsyncGenerator<StoredRecord> {
  let position = (await sql.first(firstDecision, { policyId, since }))?.position;
  while (position !== undefined) {
    const rows = await sql.all(entriesFrom, { position });
    yield* rows.map(openRecord);
    position = rows.length < PAGE_SIZE ? undefined : position + PAGE_SIZE;
  }
}

/**
 * False for a redemption, and for a refusal that no rule could lift. Of the decisions that make up an escalation, the
 * one that stands for it is the one that spent its approval, or else the one that opened it.
 */
async function standsForAnAction(sql: Sql, { entry, detail }: Decided): Promise<boolean> {
  if (entry.redeems || !detail.ruling) return false;
  if (entry.outcome === "DENY") return RULE_REASONS.includes(detail.reason);
  if (entry.outcome !== "ESCALATE") return true;
  return (
    detail.escalation !== undefined && (await sql.find("escalations", { id: entry.decisionId }))?.state !== "spent"
  );
}

function withApprovals(policy: Policy, ruling: Ruling): RulingWithApprovals {
  return { ...ruling, approvals: verdictOf(policy, ruling)?.needs?.approvals };
}
