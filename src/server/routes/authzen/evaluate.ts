import { makeDecision } from "../../../actions/decision.js";
import type { ActionQuery } from "../../../actions/query.js";
import { readAheadOfDecision } from "../../../actions/read-ahead.js";
import { readSignals } from "../../../actions/read-signals.js";
import { digest } from "../../../crypto/digest.js";
import { withReadAhead } from "../../../ledger/ledger.js";
import { ourExt } from "../../../protocol/catalogue.js";
import type { DecideRequest } from "../../../protocol/payloads.js";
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

/** A gateway executes as soon as it hears `true`, so a costly action is redeemed by the decision that allows it. */
export async function evaluate(gate: OpenGate, { did, key }: Caller, asked: DecideRequest): Promise<AuthzenDecision> {
  const { action, policy, approval, delegation, taskId } = asked;
  const query: ActionQuery = {
    caller: did,
    agent: action.agent,
    actionDigest: digest(action),
    redeemAtOnce: "ifCostly",
    action,
    policy,
    approval,
    delegation,
    taskId,
  };
  const readings = await readSignals(gate, query);
  const { ext, ...decision } = await gate.ledger.write(
    withReadAhead(readAheadOfDecision(gate, query), (transaction) =>
      makeDecision(transaction, gate, key, query, readings),
    ),
  );
  gate.metrics.decided(decision);
  return { decision: decision.outcome === "ALLOW", context: Object.assign(decision, ourExt({ ext })) };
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
