import { makeDecision } from "../../../actions/decision.js";
import type { ActionQuery } from "../../../actions/query.js";
import { readSignals } from "../../../actions/read-signals.js";
import { digest } from "../../../crypto/digest.js";
import { ourExt } from "../../../protocol/catalogue.js";
import type { DecideRequest, Decision } from "../../../protocol/payloads.js";
import { asTaskError } from "../../failures.js";
import { HttpError } from "../../http.js";
import type { OpenGate } from "../../open-gate.js";
import type { Caller } from "./caller.js";
import type { AuthzenBatch } from "./requests.js";

/** Gateways may ignore `context`, so `decision` is true for ALLOW alone. */
export interface AuthzenDecision {
  decision: boolean;
  context: object;
}

export async function evaluate(gate: OpenGate, caller: Caller, asked: DecideRequest): Promise<AuthzenDecision> {
  const { ext, ...decision } = await decideAndRedeem(gate, caller, asked);
  gate.metrics.decided(decision);
  return { decision: decision.outcome === "ALLOW", context: { ...decision, ...ourExt({ ext }) } };
}

/** A gateway executes as soon as it hears `true`, so a costly action's grant is redeemed first, in the same write. */
async function decideAndRedeem(gate: OpenGate, { did, key }: Caller, asked: DecideRequest): Promise<Decision> {
  const { action } = asked;
  const query: ActionQuery = { ...asked, caller: did, agent: action.agent, actionDigest: digest(action) };
  const readings = await readSignals(gate, query);
  return gate.ledger.write(async (transaction) => {
    const decision = await makeDecision(transaction, gate, key, query, readings);
    const { decisionId, outcome } = decision;
    const granted = outcome === "ALLOW" ? await transaction.sql.find("decisions", { id: decisionId }) : undefined;
    if (!granted?.costly) return decision;
    const redeemed = await makeDecision(
      transaction,
      gate,
      key,
      { ...query, approval: granted.escalation_id ?? undefined, redemption: { granted } },
      readings,
    );
    // An attempt is filed under its grant's decision, so that is the id to report with.
    return redeemed.outcome === "ALLOW" ? decision : redeemed;
  });
}

export async function evaluateBatch(
  gate: OpenGate,
  caller: Caller,
  { questions, stopAt }: AuthzenBatch,
): Promise<AuthzenDecision[]> {
  const undecided = async (failure: unknown): Promise<AuthzenDecision> => {
    const error = failure instanceof HttpError ? failure : await asTaskError(gate, failure, { sender: caller.did });
    const status = error instanceof HttpError ? error.status : error.httpStatus;
    return { decision: false, context: { error: { status, code: error.code, message: error.message } } };
  };
  // One item's failure must not hide that another's grant was redeemed.
  const answer = (question: DecideRequest | Error): Promise<AuthzenDecision> =>
    question instanceof Error ? undecided(question) : evaluate(gate, caller, question).catch(undecided);
  if (stopAt === undefined) return Promise.all(questions.map(answer));

  const answers: AuthzenDecision[] = [];
  for (const question of questions) {
    answers.push(await answer(question));
    if (answers.at(-1)?.decision === stopAt) break;
  }
  return answers;
}
