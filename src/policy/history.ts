import type { Zone } from "luxon";
import { digest } from "../crypto/digest.js";
import { canonicalJson } from "../crypto/json.js";
import { withinBudget } from "./cel/budget.js";
import { Expression } from "./cel/expression.js";
import { compareExact, decimalText, type Exact } from "./cel/numbers.js";
import { isParam, nameOf } from "./cel/syntax.js";
import { Instant, startOf, zoneNamed } from "./cel/time.js";
import { type Member, Tree } from "./cel/tree.js";
import { isNumber, type Result, type Value } from "./cel/values.js";
import type { PolicyDefinition } from "./definition.js";
import type { Resource } from "./params.js";
import { type Param, type Params, readParam } from "./params.js";
import type { Action, TotalDefinition } from "./schema.js";
import { inScope } from "./scope.js";
import { commonTypesOf, withParamTypes } from "./variable-types.js";

/** A present or past action, as a total sees it. */
export interface CountedAction {
  /** The agent at the root of the delegation chain. */
  agent: string;
  operation: string;
  target?: string | undefined;
  resource?: Resource | undefined;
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
  /** What `when`, `sum` and `per` read of an action. */
  members: Member[];
  /** Why a present action is invalid, if it would count but its term is negative or missing. */
  problemWith(action: PartialAction): string | undefined;
}

/** A scenario or a test case may give no agent and no time. */
type PartialAction = Omit<CountedAction, "agent" | "now"> & Partial<CountedAction>;

type ParamsOf = (operation: string) => readonly Param[];

export function compileHistory(definition: PolicyDefinition, paramsOf: ParamsOf): ReadonlyMap<string, Total> {
  const totals = Object.entries(definition.history ?? {});
  return new Map(totals.map(([name, total]) => [name, compileTotal(definition, name, total, paramsOf)]));
}

function compileTotal(policy: PolicyDefinition, name: string, written: TotalDefinition, paramsOf: ParamsOf): Total {
  const { of, when, sum, per = ["agent"], within, counting = "allowed" } = written;
  const zone = zoneNamed(policy.timeZone ?? "UTC") as Zone;
  const readTerm = termReader(policy, written, paramsOf);
  return {
    name,
    id: idOf(policy, name, { ...written, per, counting }),
    counting,
    members: [
      ...[when, sum].flatMap((source) => (source ? new Tree(source).members() : [])),
      ...per.map((variable) => ({ variable, keys: [] })),
    ],
    covers: (operation) => inScope(of, operation),
    windowStart(now) {
      if (within === undefined) return 0;
      return typeof within === "number" ? now - within : startOf(within, now, zone);
    },
    groupOf(action) {
      const values = per.map((key) => valueIn(action, key, paramsOf));
      return values.includes(undefined) ? undefined : canonicalJson(values);
    },
    termOf(action) {
      const term = readTerm(action);
      return typeof term === "string" ? undefined : decimalText(term);
    },
    problemWith(action) {
      if (sum === undefined || readTerm(action) !== "invalid") return undefined;
      return `${sum} must be a number that is not negative`;
    },
  };
}

type TermReader = (action: PartialAction) => Exact | "notCounted" | "invalid";

function termReader(policy: PolicyDefinition, { of, when, sum }: TotalDefinition, paramsOf: ParamsOf): TermReader {
  const common = commonTypesOf(policy);
  const compile = (action?: Action): [Expression, Expression] => {
    const types = withParamTypes(common, action);
    return [new Expression(when ?? "true", types, "boolean"), new Expression(sum ?? "1", types, "number")];
  };
  const covered = Object.entries(policy.actions).filter(([operation]) => inScope(of, operation));
  const declared = new Map(covered.map(([operation, action]) => [operation, compile(action)]));
  const undeclared = compile();

  return (action) => {
    if (!inScope(of, action.operation)) return "notCounted";
    const evaluate = (expression: Expression): Result | undefined => {
      const bindings = new Map(expression.reads.map((variable) => [variable, valueIn(action, variable, paramsOf)]));
      return withinBudget((budget) => expression.evaluate(bindings, budget));
    };
    const [condition, amount] = declared.get(action.operation) ?? undeclared;
    if (evaluate(condition) === false) return "notCounted";
    const term = evaluate(amount) ?? null;
    return isNumber(term) && compareExact(term, 0) >= 0 ? term : "invalid";
  };
}

/** The value of a variable, or of a key of `per`. */
function valueIn(action: PartialAction, key: string, paramsOf: ParamsOf): Value | undefined {
  if (key === "now") return action.now === undefined ? undefined : Instant.fromMillis(action.now);
  if (!isParam(key))
    return action[key as "agent" | "operation" | "target" | "resource" | "tier" | "task"] as Value | undefined;
  const given = action.params ?? {};
  const param = paramsOf(action.operation).find(({ variable }) => variable === key);
  const reading = param && readParam(param, given);
  if (reading && "value" in reading) return reading.value as Value | undefined;
  return Object.hasOwn(given, nameOf(key)) ? (given[nameOf(key)] as Value) : undefined;
}

function idOf({ id, actions, timeZone }: PolicyDefinition, name: string, total: TotalDefinition): string {
  const declared = Object.entries(actions)
    .filter(([operation, { params }]) => inScope(total.of, operation) && Object.keys(params).length > 0)
    .map(([operation, { params, optional }]) => [operation, { params, optional }]);
  const zone = typeof total.within === "string" ? timeZone : undefined;
  return digest({ policy: id, name, total, zone, actions: Object.fromEntries(declared) });
}
