import { DAY, HOUR, MINUTE, SECOND } from "../crypto/time.js";
import { capsOn } from "../policy/caps.js";
import type { Bindings } from "../policy/cel/evaluation.js";
import type { CompiledRule } from "../policy/operations.js";
import type { Policy } from "../policy/policy.js";
import type { TotalDefinition } from "../policy/schema.js";
import type { TotalView } from "../views/ruling.js";
import { counted } from "../views/wording.js";

/** A total, with the limits that these rules put on it. */
export function viewTotal(
  policy: Policy,
  name: string,
  soFar: string | undefined,
  rules: CompiledRule[],
  bindings: Bindings,
): TotalView {
  const { per = ["agent"], within } = policy.definition.history?.[name] ?? {};
  const caps = rules.flatMap(({ id, then, observe = false, condition }) =>
    capsOn(name, condition, bindings).map((cap) => ({ rule: id, outcome: then, observe, ...cap })),
  );
  const group = per.length > 0 ? `per ${per.join(" and ")}` : "for the whole policy";
  return { name, soFar, scope: `${group}, ${windowText(within)}`, caps };
}

const UNITS = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE, second: SECOND });

function windowText(within: TotalDefinition["within"]): string {
  if (typeof within !== "number") return within ? `in the calendar ${within}` : "over all time";
  const [unit, size] = UNITS.find(([, size]) => within % size === 0) ?? ["millisecond", 1];
  return `over ${counted(within / size, unit)}`;
}
