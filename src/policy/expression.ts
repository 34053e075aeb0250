import { Environment, type ParseResult } from "@marcbachmann/cel-js";
import { type Fact, isSignal, type Value, type Visit, visit } from "./syntax.js";

/** The facts that are known. One that is absent could not be established. */
export type Facts = ReadonlyMap<Fact, Value>;

/** A JavaScript type, or `any` where it is not known until the value arrives. */
export type FactType = "number" | "string" | "boolean" | "any";
export type FactTypes = ReadonlyMap<Fact, FactType>;

export const typeOf = (value: unknown): FactType =>
  value === undefined || typeof value === "object" ? "any" : (typeof value as FactType);

const RESULT_TYPES = new Map<string, FactType>([
  ["double", "number"],
  ["int", "number"],
  ["string", "string"],
  ["bool", "boolean"],
  ["dyn", "any"],
]);

// A fact is read from the map of its type, so one environment can type-check every policy.
const cel = new Environment()
  .registerVariable("__number", "map<string, double>")
  .registerVariable("__string", "map<string, string>")
  .registerVariable("__boolean", "map<string, bool>")
  .registerVariable("__any", "map")
  .registerOperator("double % double", (a, b) => a % b)
  .registerOperator("int == double", (a, b) => Number(a) === b)
  .registerOperator("int in list<double>", (a, list) => list.includes(Number(a)));

// Numbers are all fractional, but functions such as size() still give whole ones.
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
};
for (const [operator, apply] of Object.entries(ARITHMETIC)) {
  for (const signature of [`int ${operator} double: double`, `double ${operator} int: double`]) {
    cel.registerOperator(signature, (a, b) => apply(Number(a), Number(b)));
  }
}

/** A CEL expression over facts. It never mistakes a fact that is missing, or of the wrong type, for `false`. */
export class Expression {
  readonly nodes: Visit[];
  readonly reads: Fact[];
  readonly signals: Fact[];
  readonly #run: ParseResult;
  readonly #misfits = new Map<string, Fact[]>();

  /** Throws CEL's `ParseError`. */
  constructor(
    readonly source: string,
    readonly types: FactTypes,
    readonly gives: "boolean" | "value",
  ) {
    this.nodes = visit(cel.parse(source).ast);
    this.reads = [...new Set(this.nodes.flatMap(({ fact }) => fact ?? []))];
    this.signals = this.reads.filter(isSignal);
    this.#run = cel.parse(this.#translate(new Map()));
  }

  /** Gives `undefined` when the result depends on something unknown. `false && unknown` is still false. */
  evaluate(facts: Facts): Value | undefined {
    const misfits = this.misfits(facts);
    const usable = misfits.length > 0 ? new Map([...facts].filter(([fact]) => !misfits.includes(fact))) : facts;
    try {
      const result = this.#run({ __any: usable });
      if (typeof result === "bigint") return Number(result);
      return typeof result === "string" || typeof result === "boolean" || Number.isFinite(result) ? result : undefined;
    } catch {
      return undefined;
    }
  }

  /** The signals whose values are of a type that makes no sense here. To CEL, `5 == "clear"` would be plain false. */
  misfits(facts: ReadonlyMap<Fact, unknown>): Fact[] {
    let signature = "";
    for (const signal of this.signals) signature += typeOf(facts.get(signal));
    let misfits = this.#misfits.get(signature);
    if (!misfits) {
      const fitting = new Map<Fact, FactType>();
      misfits = [];
      for (const signal of this.signals.filter((each) => facts.has(each))) {
        if (this.typeError(fitting.set(signal, typeOf(facts.get(signal)))) && fitting.delete(signal))
          misfits.push(signal);
      }
      this.#misfits.set(signature, misfits);
    }
    return misfits;
  }

  /** What is wrong with the expression's types, supposing that signals have these. */
  typeError(signalTypes: FactTypes = new Map()): string | undefined {
    const { error, type = "" } = cel.check(this.#translate(new Map([...this.types, ...signalTypes])));
    if (error) return error.summary;
    const result = RESULT_TYPES.get(type);
    if (this.gives === "value") return result ? undefined : `it gives ${type}, not a single value`;
    return result === "boolean" || result === "any" ? undefined : `it gives ${type}, not true or false`;
  }

  resultType(): FactType {
    return RESULT_TYPES.get(cel.check(this.#translate(this.types)).type ?? "") ?? "any";
  }

  /** Rewrites facts as typed look-ups and whole numbers as fractional ones, so that `1 / 2` is a half. */
  #translate(types: FactTypes): string {
    let text = this.source;
    for (const { node, parent, fact } of this.nodes.toSorted((a, b) => b.node.start - a.node.start)) {
      const splice = (replacement: string): string => text.slice(0, node.start) + replacement + text.slice(node.end);
      const isPosition = parent?.op === "[]" || parent?.op === "rcall";
      if (fact) text = splice(`__${types.get(fact) ?? "any"}[${JSON.stringify(fact)}]`);
      else if (typeof node.args === "bigint" && !isPosition) text = splice(`${node.args}.0`);
    }
    return text;
  }
}
