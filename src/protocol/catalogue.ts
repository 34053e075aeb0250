import { isJsonObject, type JsonObject } from "../crypto/json.js";
import type { EnvelopeRules } from "./envelope.js";
import type { Ext, Payloads } from "./payloads.js";

/** Our namespace in a payload's `ext`. */
export const NS = "internal.admission-gate";

export type TaskName = keyof Payloads;
export type RequestOf<Name extends TaskName> = Payloads[Name]["request"];
export type ResponseOf<Name extends TaskName> = Payloads[Name]["response"];

export interface TaskSpec extends EnvelopeRules {
  type: string;
  /** Under specs/. */
  schema: string;
}

const CHANGES_STATE: EnvelopeRules = { consequential: true, proof: "required" };
const ONLY_READS: EnvelopeRules = { consequential: false, proof: "optional" };
const READS_PRIVATELY: EnvelopeRules = { consequential: false, proof: "required" };

function registered(slug: string, rules: EnvelopeRules = CHANGES_STATE, version = "0.1"): TaskSpec {
  const type = `https://trusttasks.org/spec/${slug}/${version}`;
  return { type, schema: `${slug}/${version}/payload.schema.json`, ...rules };
}

function ours(slug: string, rules?: EnvelopeRules): TaskSpec {
  return { ...registered(slug, rules), type: `urn:admission-gate:task:spec:${slug.replaceAll("/", ":")}:0.1` };
}

/** The one task that the gate sends. The agent's answer to it is `counterSign`. */
export const OFFER: TaskSpec = registered("agent-admission/issue");

/** Every document that the gate accepts. */
export const TASKS: Record<TaskName, TaskSpec> = {
  apply: registered("agent-admission/apply"),
  trial: ours("agent-admission/trial"),
  respond: registered("agent-admission/respond"),
  approve: registered("agent-admission/approve"),
  requestOffer: ours("agent-admission/issue/request"),
  counterSign: { ...OFFER, type: `${OFFER.type}#response`, schema: `${OFFER.schema}#response` },
  revoke: registered("agent-admission/revoke"),
  status: registered("agent-admission/status", ONLY_READS),
  decide: ours("action/decide"),
  review: ours("action/review"),
  redeem: ours("action/redeem"),
  authorize: ours("action/authorize"),
  report: ours("action/report"),
  scope: ours("action/scope", READS_PRIVATELY),
  poll: ours("action/poll", READS_PRIVATELY),
  delegate: ours("authority/delegate"),
  withdraw: ours("authority/withdraw"),
  suspend: ours("authority/suspend"),
  resume: ours("authority/resume"),
  openSession: ours("session/open"),
  discover: registered("trust-task-discovery", ONLY_READS, "0.4"),
};

/** What a payload holds under our namespace. The schemas leave it open, so its members are unchecked. */
export function ourExt(payload: { ext?: Ext }): JsonObject {
  const value = payload.ext?.[NS];
  return isJsonObject(value) ? value : {};
}

/** The `ext` of an admission reply: what to send next, if anything. */
export function nextStep(task: TaskName | undefined, hint: string, more?: JsonObject): Ext {
  return { [NS]: { next: { type: task && TASKS[task].type, hint }, ...more } };
}
