import { canonicalJson } from "../../crypto/json.js";
import type { Policy } from "../../policy/policy.js";
import { readParams } from "../../policy/rules.js";
import type { TrialAction } from "../../protocol/payloads.js";
import type { ScenarioValues } from "../scenarios/space.js";

export function actionOf({ action, target, params }: ScenarioValues): TrialAction {
  return { operation: action, ...(target !== undefined && { target }), params };
}

/** As the rules see them: a default that is spelt out, or another spelling of a path, makes no difference. */
export function isSameAction(policy: Policy, one: TrialAction, other: TrialAction): boolean {
  const normalised = ({ operation, target, params = {} }: TrialAction): string => {
    const read = readParams(policy, operation, params);
    return canonicalJson([operation, target ?? null, "params" in read ? read.params : params]);
  };
  return normalised(one) === normalised(other);
}
