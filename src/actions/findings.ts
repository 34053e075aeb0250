import type { Gate } from "../gate/gate.js";
import { ledgerInput, policyInput } from "../gate/handler.js";
import { findParty } from "../gate/settings.js";
import type { Transaction } from "../ledger/ledger.js";
import { isReversible, signalsFor } from "../policy/rules.js";
import { inScope, scopeOf } from "../policy/scope.js";
import { permissionDenied } from "../protocol/errors.js";
import type { Action } from "../protocol/payloads.js";
import { type InputRecord, notEstablished, notRequired, observed, policyNotHeld } from "../signals/input.js";
import { type Claim, type Holding, holdingOf } from "../standing/holding.js";
import type { Sql } from "../store/sql.js";
import { findEscalation, judgeApproval } from "./escalations.js";
import type { Findings } from "./judgement.js";
import { type Readings, ruleOn } from "./ruling.js";

/** An action that someone asks about. */
export interface Question extends Claim {
  caller: string;
  action: Action;
  actionDigest: string;
  approval?: string;
  /** When a grant is presented: its decision if the gate signed it, and why it is no good, if so. */
  redemption?: { decisionId?: string; position?: number; obstacle?: string };
}

/** The agent's holding, if the caller may ask about it. */
async function holdingFor(sql: Sql, gate: Gate, question: Question, now: number): Promise<Holding> {
  const { caller, agent, redemption } = question;
  const mayAsk = (policyId?: string): boolean =>
    (caller === agent && !redemption) || findParty(gate.settings.relyingParties, caller, policyId) !== undefined;
  const holding = await holdingOf(sql, question, now, mayAsk);
  if (!mayAsk(holding.policyId)) throw permissionDenied("You are not a relying party of that policy.");
  return holding;
}

/** Asks the authorities, before the write. An action that is refused anyway is not worth their time. */
export async function readSignals(gate: Gate, question: Question): Promise<Readings | undefined> {
  const { agent, operation, target } = question.action;
  if (question.redemption?.obstacle || !gate.policies.mayReadSignals(operation)) return undefined;
  const { sql } = gate.ledger;
  const { authority, policyId = "" } = await holdingFor(sql, gate, question, gate.clock());
  const policy = authority && (await gate.policies.current(sql, policyId))?.policy;
  if (!authority || !policy || !inScope(scopeOf(policy.tiers, authority.tier), operation)) return undefined;
  const use = { reversible: isReversible(policy, operation) };
  return {
    policy,
    signals: await gate.signals.resolve(
      policy.signals,
      signalsFor(policy, operation),
      { agent, operation, target },
      use,
    ),
  };
}

export interface Inquiry extends Findings {
  holding: Holding;
  costly: boolean;
  inputs: InputRecord[];
}

/** Reads, under the write lock, everything that a decision depends on. */
export async function inquire(
  { sql, now, fault }: Transaction,
  gate: Gate,
  question: Question,
  readings?: Readings,
): Promise<Inquiry> {
  const { action, actionDigest, redemption } = question;
  const holding = await holdingFor(sql, gate, question, now);
  const { policyId, authority } = holding;
  const held = policyId === undefined ? undefined : await gate.policies.current(sql, policyId);
  const notHeld = policyId !== undefined && !held && policyNotHeld({ profile: policyId, component: action.operation });
  const costly = !held || !isReversible(held.policy, action.operation);

  const applied = held && authority && ruleOn(held.policy, authority, action, readings, now);
  const use = { actionDigest, policyId, authority, redeeming: redemption !== undefined };
  const approval =
    question.approval === undefined
      ? undefined
      : judgeApproval(gate, await findEscalation(sql, question.approval), use, now);
  const attempts = costly ? await sql.list("unsettled", { action_digest: actionDigest, latest: 1 }) : [];
  const unsettled = attempts.map(({ decision_id }) => decision_id);
  const outlived = (redemption?.position ?? Infinity) < (authority?.issuedPosition ?? 0) ? "grantExpired" : undefined;
  const grantObstacle = redemption?.obstacle ?? outlived;
  const tooDeep =
    held && authority && authority.chain.length > held.policy.delegationDepth ? "delegationTooDeep" : undefined;

  return {
    holding,
    costly,
    obstacle: grantObstacle ?? holding.obstacle ?? tooDeep,
    unknown: notHeld ? "policyNotHeld" : fault ? "ledgerFault" : undefined,
    rules: applied,
    approval,
    unsettled,
    inputs: [
      ledgerInput(fault, now),
      held ? policyInput(held, now) : notHeld || notRequired("policy"),
      ...holding.inputs,
      ...(approval?.inputs ?? [notRequired("approval")]),
      redemption ? consumptionInput(grantObstacle, now) : notRequired("consumption"),
      costly ? lastAttemptInput(unsettled[0], now) : notRequired("last-attempt"),
      ...(applied?.inputs ?? []),
    ],
  };
}

function consumptionInput(obstacle: string | undefined, now: number): InputRecord {
  return observed("consumption", { source: "ledger", now, satisfies: !obstacle, reason: obstacle ?? "unused" });
}

function lastAttemptInput(unsettled: string | undefined, now: number): InputRecord {
  return unsettled
    ? notEstablished("last-attempt", { source: unsettled, reason: "outcome-unknown" })
    : observed("last-attempt", { source: "ledger", now, satisfies: true, reason: "none-unsettled" });
}
