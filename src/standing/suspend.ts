import { isWholeDid } from "../crypto/did.js";
import type { Gate } from "../gate/gate.js";
import { type Command, evaluationFor, type Request, requireSupervisor, supervisorInput } from "../gate/handler.js";
import { notify } from "../gate/outbox.js";
import type { Transaction } from "../ledger/ledger.js";
import { NS } from "../protocol/catalogue.js";
import { errorsOf, malformed, permissionDenied, TaskError } from "../protocol/errors.js";
import type { SuspendResponse } from "../protocol/payloads.js";
import { findSuspension, WHOLE_POLICY } from "./suspensions.js";

type Task = "suspend" | "resume";

/** Works during a ledger fault, so that a supervisor can always stop an agent. */
export const suspend: Command<"suspend"> = {
  prepare(request, gate) {
    checkRequest(request, gate);
    return (transaction) => record("suspend", transaction, request, gate);
  },
};

export const resume: Command<"resume"> = {
  prepare(request, gate) {
    checkRequest(request, gate);
    if (request.sender === request.payload.agent) throw permissionDenied("Nobody lifts their own suspension.");
    return (transaction) => {
      const { fault } = transaction;
      if (fault)
        throw new TaskError("unavailable", "Nothing is resumed while the ledger has a fault.", { cause: fault });
      return record("resume", transaction, request, gate);
    };
  },
};

/** A suspension that names nobody would stop nothing, and must not seem to. */
function checkRequest({ sender, payload: { policy, agent } }: Request<Task>, gate: Gate): void {
  requireSupervisor(gate, sender, policy);
  if (agent === undefined || isWholeDid(agent)) return;
  throw malformed("payload.agent must be the agent's whole DID, with no fragment.");
}

const ENTRY_KINDS = { suspend: "authoritySuspended", resume: "authorityResumed" } as const;
const EVENTS = { suspend: "suspended", resume: "resumed" } as const;

/** A repeat is recorded too, so that each supervisor's reason is kept. */
async function record(
  task: Task,
  transaction: Transaction,
  request: Request<Task>,
  gate: Gate,
): Promise<SuspendResponse> {
  const { sql, now } = transaction;
  const { sender: supervisor, payload } = request;
  const { policy, agent = null } = payload;
  if (!(await sql.find("policies", { id: policy })))
    throw errorsOf<"unknownPolicy">(`authority/${task}`)("unknownPolicy", "No policy has that id.");

  const key = agent ?? WHOLE_POLICY;
  const wasSuspended = (await sql.find("suspensions", { policy_id: policy, agent: key })) !== undefined;
  const evaluation = evaluationFor(request, gate, now, [supervisorInput(gate, supervisor, policy, now)]);
  const { digest, entry } = await transaction.record(ENTRY_KINDS[task], { policy, agent, supervisor }, { evaluation });
  const changed = wasSuspended === (task === "resume");
  if (changed) {
    const occurrence = { event: EVENTS[task], id: digest, policy, agent: payload.agent };
    await notify(transaction, gate, occurrence, { subject: `${policy} ${key}`, position: entry.index });
  }
  const suspended = (await findSuspension(sql, policy, [key])) !== undefined;
  return { evidenceDigest: digest, ext: { [NS]: { changed, suspended } } };
}
