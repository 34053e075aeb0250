import type { SignalValue } from "../signals/input.js";
import { withinBudget } from "./cel/budget.js";
import { Expression } from "./cel/expression.js";
import { nameOf } from "./cel/syntax.js";
import { isFailure, toJson } from "./cel/values.js";
import type { PolicyDefinition } from "./definition.js";
import { compileType } from "./types/value-type.js";
import { commonTypesOf } from "./variable-types.js";

export type { SignalValue };

interface TypedSignal {
  /** The value as rules see it, with defaults filled in and paths normalised. Undefined if it does not fit its type. */
  read(value: SignalValue): SignalValue | undefined;
  fits(value: SignalValue): boolean;
}

export interface SourcedSignal extends TypedSignal {
  authorities: string[];
  maxAge: number;
}

export interface DerivedSignal extends TypedSignal {
  from: string[];
  expression: Expression;
  /** Throws {@link NotDerivable} when the values do not suit the expression. */
  derive(values: ReadonlyMap<string, SignalValue>): SignalValue;
}

export type Signal = SourcedSignal | DerivedSignal;

export class NotDerivable extends Error {
  readonly code = "notDerivable";
}

export function compileSignals(definition: PolicyDefinition): ReadonlyMap<string, Signal> {
  const types = commonTypesOf(definition);
  const signals = new Map<string, Signal>();
  for (const [name, signal] of Object.entries(definition.signals)) {
    const source =
      "expression" in signal
        ? derivation(new Expression(signal.expression, types, "json"), signals)
        : { authorities: signal.authority, maxAge: signal.maxAge };
    signals.set(name, { ...source, ...typed(signal.type) });
  }
  return signals;
}

function typed(declared: PolicyDefinition["signals"][string]["type"]): TypedSignal {
  const type = declared && compileType(declared);
  const read = (value: SignalValue): SignalValue | undefined => {
    if (!type) return typeof value === "number" && !Number.isFinite(value) ? undefined : value;
    const reading = type.read(value);
    return "value" in reading ? (reading.value as SignalValue) : undefined;
  };
  return { read, fits: (value) => read(value) !== undefined };
}

function derivation(
  expression: Expression,
  signals: ReadonlyMap<string, Signal>,
): Omit<DerivedSignal, keyof TypedSignal> {
  return {
    from: expression.signals.map(nameOf),
    expression,
    derive(values) {
      const read = [...values].map(([name, value]) => [`signals.${name}`, signals.get(name)?.read(value)] as const);
      const value = withinBudget((budget) => {
        const result = expression.evaluate(new Map(read.filter(([, each]) => each !== undefined)), budget);
        return isFailure(result) ? undefined : toJson(result, budget);
      });
      if (value === undefined || value === null) {
        throw new NotDerivable(`${expression.source} cannot be evaluated with these values`);
      }
      return value;
    },
  };
}
