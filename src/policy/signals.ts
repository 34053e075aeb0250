import type { SignalValue } from "../signals/input.js";
import type { PolicyDefinition } from "./definition.js";
import { Expression } from "./expression.js";
import { nameOf, signalFact, type Value } from "./syntax.js";

export type { SignalValue };

export interface SourcedSignal {
  authorities: string[];
  maxAge: number;
}

export interface DerivedSignal {
  from: string[];
  expression: Expression;
  /** Throws {@link NotDerivable} when the values do not suit the expression. */
  derive(values: ReadonlyMap<string, SignalValue>): SignalValue;
}

export type Signal = SourcedSignal | DerivedSignal;

class NotDerivable extends Error {
  readonly code = "notDerivable";
}

export function compileSignals({ signals }: PolicyDefinition): ReadonlyMap<string, Signal> {
  return new Map(
    Object.entries(signals).map(([name, signal]): [string, Signal] => [
      name,
      "expression" in signal ? derived(signal.expression) : { authorities: signal.authority, maxAge: signal.maxAge },
    ]),
  );
}

function derived(source: string): DerivedSignal {
  const expression = new Expression(source, new Map(), "value");
  return {
    from: expression.signals.map(nameOf),
    expression,
    derive(values) {
      const value = expression.evaluate(
        new Map([...values].map(([name, given]) => [signalFact(name), given as Value])),
      );
      if (value === undefined) throw new NotDerivable(`${source} cannot be evaluated with these values`);
      return value;
    },
  };
}
