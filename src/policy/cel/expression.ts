import type { JsonSchema } from "../types/json-schema.js";
import type { Budget } from "./budget.js";
import { compile } from "./compile.js";
import type { Bindings } from "./evaluation.js";
import { isSignal, type Variable } from "./syntax.js";
import { type Member, Tree, type VariableTypes } from "./tree.js";
import { checkTypes } from "./type-check.js";
import { FAILED, type Result } from "./values.js";

/** The types that an untyped signal may turn out to have. */
export const SIGNAL_TYPES = ["number", "string", "boolean", "array", "object"];

const JSON_TYPES: Record<string, string> = {
  double: "number",
  string: "string",
  bool: "boolean",
  list: "array",
  map: "object",
};

const WANTED = { boolean: "true or false", number: "a number", json: "a JSON value" };

/** A CEL expression of a policy. It never takes a value that is missing, or of the wrong type, for `false`. */
export class Expression {
  readonly tree: Tree;
  readonly members: Member[];
  readonly reads: Variable[];
  readonly signals: Variable[];
  readonly #untypedSignals: Variable[];
  readonly #mistyped = new Map<string, Variable[]>();
  #run?: ReturnType<typeof compile>;

  /** Throws CEL's `ParseError`. */
  constructor(
    readonly source: string,
    readonly types: VariableTypes,
    readonly gives: "boolean" | "number" | "json",
  ) {
    this.tree = new Tree(source);
    this.members = this.tree.members();
    this.reads = [...new Set(this.members.map(({ variable }) => variable))];
    this.signals = this.reads.filter(isSignal);
    this.#untypedSignals = this.signals.filter((signal) => !types.has(signal));
  }

  /** Throws only `OverBudget`. A signal of the wrong type counts as unknown. */
  evaluate(bindings: Bindings, budget: Budget): Result {
    const mistyped = this.mistypedSignals(bindings);
    const usable = mistyped.length > 0 ? new Map([...bindings].filter(([name]) => !mistyped.includes(name))) : bindings;
    this.#run ??= compile(this.tree, this.types);
    try {
      return this.#run(usable, budget);
    } catch (error) {
      // `bytes.json()` can make a value that is nested too deeply to compare.
      if (error instanceof RangeError) return FAILED;
      throw error;
    }
  }

  /** The signals with no declared type whose values are of a type that this expression cannot use. */
  mistypedSignals(bindings: Bindings): Variable[] {
    const typeOf = (signal: Variable): string =>
      Array.isArray(bindings.get(signal)) ? "array" : typeof bindings.get(signal);
    let signature = "";
    for (const signal of this.#untypedSignals) signature += typeOf(signal);
    let mistyped = this.#mistyped.get(signature);
    if (!mistyped) {
      const fitting = new Map<Variable, JsonSchema>();
      mistyped = this.#untypedSignals.filter((signal) => {
        if (!bindings.has(signal)) return false;
        const error = this.typeError(fitting.set(signal, { type: typeOf(signal) }));
        return error !== undefined && fitting.delete(signal);
      });
      this.#mistyped.set(signature, mistyped);
    }
    return mistyped;
  }

  /** What is wrong with the expression's types, supposing that untyped signals have these. */
  typeError(supposed: VariableTypes = new Map()): string | undefined {
    const checked = checkTypes(this.tree, new Map([...this.types, ...supposed]));
    if ("error" in checked) return checked.error;
    const type = jsonTypeOf(checked.type);
    const fits = checked.type === "dyn" || (this.gives === "json" ? type !== undefined : type === this.gives);
    return fits ? undefined : `it gives ${checked.type}, not ${WANTED[this.gives]}`;
  }

  /** Undefined if it is not known until the values arrive. */
  resultType(): string | undefined {
    const checked = checkTypes(this.tree, this.types);
    return "type" in checked ? jsonTypeOf(checked.type) : undefined;
  }
}

const jsonTypeOf = (celType: string): string | undefined => JSON_TYPES[celType.replace(/<.*/, "")];
