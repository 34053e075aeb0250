import { digest } from "../crypto/digest.js";
import { isParam, nameOf } from "../policy/cel/syntax.js";
import type { Policy } from "../policy/policy.js";
import { TaskError } from "../protocol/errors.js";
import type { ScopeResponse } from "../protocol/payloads.js";
import type { CheckContext } from "./checks/check.js";
import type { Checked } from "./checks/index.js";

/** What an enforcer must know of an operation to turn a tool call into an action. */
export function operationTerms(policy: Policy, operation: string): ScopeResponse["covered"][number] {
  const { reversible, idempotent, params } = policy.operation(operation);
  // A total over a pattern reads its parameters even from an operation that does not declare them.
  const read = [...policy.history.values()].flatMap((total) => (total.covers(operation) ? total.members : []));
  const schemas = [
    ...read.flatMap(({ variable }) => (isParam(variable) ? [[nameOf(variable), {}]] : [])),
    ...params.map(({ name, type }) => [name, type.schema]),
  ];
  return { operation, reversible, idempotent, params: Object.fromEntries(schemas) };
}

/** Throws if the action was prepared under other terms than hold now. One that is out of scope is denied under any. */
export function requireSameTerms({ query, held }: CheckContext, { detail }: Checked): void {
  if (!query.termsDigest || !held || !detail.ruling || detail.ruling.reason === "outOfScope") return;
  if (digest(operationTerms(held.policy, query.action.operation)) === query.termsDigest) return;
  const message = "The operation's terms have changed. Ask for the scope again.";
  const task = query.redeemAtOnce ? "authorize" : "decide";
  throw new TaskError(`action/${task}:termsChanged`, message, { retryable: true });
}
