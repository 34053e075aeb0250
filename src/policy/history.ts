import type { Zone } from "luxon";
import { digest } from "../crypto/digest.js";
import { canonicalJson } from "../crypto/json.js";
import { decimalText } from "./cel/numbers.js";
import { startOf, zoneNamed } from "./cel/time.js";
import type { PolicyDefinition } from "./definition.js";
import { Expression } from "./expression.js";
import { type Param, type Params, readParam } from "./params.js";
import type { TotalDefinition } from "./schema.js";
import { inScope } from "./scope.js";
import { nameOf, type Value } from "./syntax.js";

/** A present or past action, as a total sees it. */
export interface CountedAction {
  /** The agent at the root of the delegation chain. */
  agent: string;
  operation: string;
  target?: string | undefined;
  /** As the caller sent them. */
  params?: Params | undefined;
  tier: number;
  task?: string | undefined;
  now: number;
}

/**
 * One entry of a policy's `history`. Its methods are also run on actions that an older version allowed, which may not
 * fit today's types. So they never throw, and take a value that does not fit as it was sent.
 */
export interface Total {
  name: string;
  /** The same in every version of the policy that gives the total the same terms and groups. */
  id: string;
  counting: "allowed" | "succeeded";
  covers(operation: string): boolean;
  /** The earliest millisecond that counts. */
  windowStart(now: number): number;
  /** Canonical text of the action's `per` values; undefined if it lacks one. The total need not cover the action. */
  groupOf(action: CountedAction): string | undefined;
  /** What the action adds, as decimal text; undefined if `of` or `when` does not match, or it has no usable term. */
  termOf(action: CountedAction): string | undefined;
}

type ParamsOf = (operation: string) => readonly Param[];

export function compileHistory(definition: PolicyDefinition, paramsOf: ParamsOf): ReadonlyMap<string, Total> {
  const totals = Object.entries(definition.history ?? {});
  return new Map(totals.map(([name, total]) => [name, compileTotal(definition, name, total, paramsOf)]));
}

function compileTotal(policy: PolicyDefinition, name: string, written: TotalDefinition, paramsOf: ParamsOf): Total {
  const { of, per = ["agent"], within, counting = "allowed" } = written;
  const zone = zoneNamed(policy.timeZone ?? "UTC") as Zone;
  const when = new Expression(written.when ?? "true", new Map(), "boolean");
  const sum = new Expression(written.sum ?? "1", new Map(), "value");
  const valueIn = (action: CountedAction, key: string): unknown => {
    if (!key.startsWith("params.")) return action[key as "agent"];
    const given = action.params ?? {};
    const param = paramsOf(action.operation).find((each) => each.name === nameOf(key));
    const reading = param && readParam(param, given);
    if (reading && "value" in reading) return reading.value;
    return Object.hasOwn(given, nameOf(key)) ? given[nameOf(key)] : undefined;
  };
  return {
    name,
    id: idOf(policy, name, { ...written, per, counting }),
    counting,
    covers: (operation) => inScope(of, operation),
    windowStart(now) {
      if (within === undefined) return 0;
      return typeof within === "number" ? now - within : startOf(within, now, zone);
    },
    groupOf(action) {
      const values = per.map((key) => valueIn(action, key));
      return values.includes(undefined) ? undefined : canonicalJson(values);
    },
    termOf(action) {
      if (!inScope(of, action.operation)) return undefined;
      const facts = new Map([...when.reads, ...sum.reads].map((key) => [key, valueIn(action, key) as Value]));
      const term = when.evaluate(facts) === false ? undefined : sum.evaluate(facts);
      return typeof term === "number" && term >= 0 ? decimalText(term) : undefined;
    },
  };
}

function idOf({ id, actions }: PolicyDefinition, name: string, total: TotalDefinition): string {
  const declared = Object.entries(actions)
    .filter(([operation, { params }]) => inScope(total.of, operation) && Object.keys(params).length > 0)
    .map(([operation, { params, optional }]) => [operation, { params, optional }]);
  return digest({ policy: id, name, total, actions: Object.fromEntries(declared) });
}
