import { literalOf, type Visit } from "../../policy/cel/syntax.js";
import { namedOperations } from "../../policy/operations.js";
import type { Policy } from "../../policy/policy.js";
import type { Fault } from "../../policy/problems.js";
import type { TotalDefinition } from "../../policy/schema.js";
import { scopeWithin } from "../../policy/scope.js";
import { unreachableOperations } from "./scope-warnings.js";

export function* historyWarnings(policy: Policy): Generator<Fault> {
  const totals = Object.entries(policy.definition.history ?? {});
  const uses = usesIn(policy);
  const caps = totals.filter(([name]) =>
    uses.some((use) => use.variable === `history.${name}` && !isPrerequisite(use)),
  );
  for (const [name, { of }] of totals) {
    for (const { message, fix } of unreachableOperations(policy, of, "counts")) {
      yield { path: ["history", name, "of"], message: `total "${name}" ${message}`, fix };
    }
  }
  for (const [name, total] of caps.filter(([, each]) => isPerTask(each))) {
    if (caps.some(([, other]) => !other.per?.includes("task") && scopeWithin(total.of, other.of))) continue;
    yield {
      path: ["history", name, "per"],
      message: `total "${name}" is a cap keyed only on task, which the agent chooses, so a new task id resets it`,
      fix: "add a cap with per: [agent] as well",
    };
  }
}

const isPerTask = ({ per = [] }: TotalDefinition): boolean =>
  per.includes("task") && per.every((key) => key === "task" || key === "agent");

function usesIn(policy: Policy): Visit[] {
  const operations = [...namedOperations(policy.definition), ...policy.rules.flatMap(({ action }) => action)];
  const rules = [...new Set(operations)].flatMap((name) => policy.operation(name).rules);
  return rules.filter(({ observe }) => !observe).flatMap(({ condition }) => condition.tree.nodes);
}

/** `history.lookedUp == 0` and `history.lookedUp < 2` restrict a total that is low, so a new task gains nothing. */
function isPrerequisite({ node, parent }: Visit): boolean {
  if (!parent) return false;
  if (parent.op === "==") return parent.args.map(literalOf).includes(0);
  if (parent.op === "<" || parent.op === "<=") return parent.args[0] === node;
  return (parent.op === ">" || parent.op === ">=") && parent.args[1] === node;
}
