import type { Job } from "../ledger/ledger.js";
import type { RequestOf, ResponseOf, TaskName } from "../protocol/catalogue.js";
import type { TaskDocument } from "../protocol/document.js";
import { permissionDenied, type TaskError } from "../protocol/errors.js";
import { type InputRecord, notEstablished, observed } from "../signals/input.js";
import { type Evaluation, evaluationOf } from "../signals/record.js";
import type { Sql } from "../store/sql.js";
import type { Gate } from "./gate.js";
import type { HeldPolicy } from "./policies.js";
import { findParty, type Settings } from "./settings.js";

/** A request that has passed every check of its envelope. */
export interface Request<Name extends TaskName = TaskName> {
  document: TaskDocument;
  payload: RequestOf<Name>;
  /** The DID that signed it. */
  sender: string;
  receivedAt: number;
}

/** The part of a task that runs in the transaction. To refuse, it throws if it has written nothing, and returns the error if it has recorded the refusal. */
export type Write<Result> = Job<Result | TaskError>;

/** A task that takes effect once. */
export interface Command<Name extends TaskName, Result = ResponseOf<Name>> {
  /** Requests for which this gives the same key wait for one another, on each server. */
  oneAtATime?(request: Request<Name>): string;
  /** Does the slow work, and returns the write, which checks again whatever could have changed. */
  prepare(request: Request<Name>, gate: Gate): Write<Result> | Promise<Write<Result>>;
  /** Turns the stored result into the reply, after the commit and again for each duplicate. Default: it is the reply. */
  finish?(result: Result, gate: Gate, repeated: boolean): Promise<ResponseOf<Name> | undefined>;
}

/** A task that only reads, and is answered afresh each time. Its proof may be absent. */
export interface Query<Name extends TaskName> {
  answer(request: Omit<Request<Name>, "sender"> & { sender?: string }, gate: Gate): Promise<ResponseOf<Name>>;
}

/** The record of a step's inputs, starting with the key that signed the request. */
export function evaluationFor(request: Request, gate: Gate, now: number, inputs: InputRecord[]): Evaluation {
  const key = observed("key", {
    source: request.sender,
    now,
    satisfies: true,
    reason: "proof-verified",
  });
  return evaluationOf(gate.did, now, [key, ...inputs]);
}

export function policyInput({ ref }: HeldPolicy, now: number): InputRecord {
  return observed("policy", { source: `${ref.id}/${ref.version}`, now, satisfies: true, reason: "held" });
}

/** After a fault the tables cannot be trusted, so the input is unknown rather than negative. */
export function ledgerInput(fault: string | null, now: number): InputRecord {
  return fault
    ? notEstablished("ledger", { source: "ledger", reason: fault })
    : observed("ledger", { source: "ledger", now, satisfies: true, reason: "no-fault-found" });
}

export function supervisorInput(gate: Gate, did: string, policyId: string, now: number): InputRecord {
  const satisfies = findParty(gate.settings.supervisors, did, policyId) !== undefined;
  return observed("supervisor", {
    source: "settings",
    now,
    satisfies,
    reason: satisfies ? "listed" : "not-listed",
    value: did,
  });
}

/** With no policy named, any supervisor passes: that keeps strangers from learning which ids exist. */
export function requireSupervisor(gate: Gate, did: string, policyId?: string): void {
  if (!findParty(gate.settings.supervisors, did, policyId)) {
    throw permissionDenied("Only a supervisor of the policy may do this.");
  }
}

/** True for a supervisor or a relying party. Their keys vouch for agents, so they cannot be agents. */
export function isListedParty({ supervisors, relyingParties }: Settings, did: string): boolean {
  return (findParty(supervisors, did) ?? findParty(relyingParties, did)) !== undefined;
}

/** Call this before saying that an id is unknown, so that strangers cannot learn which ids exist. */
export async function requireKnownCaller(sql: Sql, { settings }: Gate, did: string): Promise<void> {
  if (!isListedParty(settings, did) && !(await sql.find("standings", { agent: did })))
    throw permissionDenied("You have no part in that.");
}
