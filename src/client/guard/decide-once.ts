import { digest } from "../../crypto/digest.js";
import { parseJson } from "../../crypto/json.js";
import { TASKS } from "../../messages/catalogue.js";
import type { DecideRequest, Decision } from "../../messages/payloads.js";
import { asDocument, newStamp, signDocument } from "../../tasks/document.js";
import { ERROR_TYPE, type ErrorPayload, TaskError } from "../../tasks/errors.js";
import { type Connection, GateError } from "../connection.js";
import { Refused } from "./refusal.js";
import type { Statement } from "./request-proof.js";

/**
 * Asks for a decision in a document whose id comes from the agent's proof. The gate takes one document for each id,
 * so a proof serves once across all instances of a service and their restarts, and they need share nothing.
 */
export async function decideOnce(
  connection: Connection,
  { agent, id: proofId }: Statement,
  payload: DecideRequest,
  timeout: number,
): Promise<Decision> {
  const { signer, clock } = connection;
  const gate = await connection.gateDid();
  const { type } = TASKS.decide;
  // The random id becomes the thread, so that no two instances ever send what the gate would take for a resend.
  const { id: threadId, issuedAt } = newStamp(clock());
  const id = `urn:admission-gate:request:${digest([agent, proofId])}`;
  const document = { id, threadId, issuedAt, type, issuer: signer.did, recipient: gate, payload };
  const answer = asDocument(await post(connection.url, await signDocument(document, signer), timeout));

  if (answer.type === ERROR_TYPE) {
    if (answer.payload.code !== "idConflict") throw TaskError.fromPayload(answer.payload as ErrorPayload);
    throw new Refused("proofUsed", "This proof has been used already. Sign each request anew.");
  }
  const reply = await connection.check(answer, gate);
  if (reply.type === `${type}#response` && reply.threadId === threadId) return reply.payload as unknown as Decision;
  throw new GateError("replyUntrusted", "The gate's reply answers another request.");
}

async function post(url: string, document: object, timeout: number): Promise<unknown> {
  const signal = AbortSignal.timeout(timeout);
  const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(document) };
  const send = (): Promise<Response> => fetch(`${url}/trust-tasks`, { ...init, signal, redirect: "error" });
  try {
    // A kept-alive connection may have just closed. The gate acts once on the same bytes.
    return parseJson(await (await send().catch(send)).text());
  } catch {
    throw new GateError("gateUnreachable", `The gate at ${url} did not answer. Is it running?`);
  }
}
