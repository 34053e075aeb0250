import { ParseError, parse as parseCel } from "@marcbachmann/cel-js";
import type { PolicyDefinition } from "../definition.js";
import { Expression, type FactTypes } from "../expression.js";
import { factTypesOf } from "../operations.js";
import { didYouMean, type Fault } from "../problems.js";
import type { Action, Rule } from "../schema.js";
import { inScope, isPattern } from "../scope.js";
import { isDeeperThan, isParam, isSignal, nameOf } from "../syntax.js";

type Mistake = Omit<Fault, "path">;

const MAX_DEPTH = 100;
const TOO_DEEP: Mistake = { message: `is nested more than ${MAX_DEPTH} deep`, fix: "split it in two" };

const REFUSED_FUNCTIONS = new Map([
  ["matches", "it can take unbounded time, so use startsWith(), endsWith() or contains()"],
  ["has", "declared parameters are always present, and whenUnknown says what a missing signal means"],
]);

export function* ruleFaults(definition: PolicyDefinition): Generator<Fault> {
  for (const [index, rule] of definition.rules.entries()) {
    const [mistake] = ruleMistakes(definition, rule);
    if (mistake) yield { ...mistake, path: ["rules", index, "when"], message: `rule "${rule.id}" ${mistake.message}` };
  }
}

export function* signalFaults(definition: PolicyDefinition): Generator<Fault> {
  const sources = new Map<string, string[]>();
  for (const [name, signal] of Object.entries(definition.signals)) {
    if (!("expression" in signal)) continue;
    const expression = parse(signal.expression, new Map(), "value");
    const [mistake] = expression instanceof Expression ? derivationMistakes(definition, expression) : [expression];
    if (mistake) yield { ...mistake, path: ["signals", name], message: `signal "${name}" ${mistake.message}` };
    else sources.set(name, (expression as Expression).signals.map(nameOf));
  }
  const cycle = findCycle(sources);
  if (cycle) {
    const message = `signals are derived from each other: ${cycle.join(" -> ")}`;
    yield { path: ["signals", cycle[0] as string], message, fix: "give one of them an authority" };
  }
}

function parse(source: string, types: FactTypes, gives: Expression["gives"]): Expression | Mistake {
  try {
    return isDeeperThan(MAX_DEPTH, parseCel(source).ast) ? TOO_DEEP : new Expression(source, types, gives);
  } catch (error) {
    if (error instanceof RangeError) return TOO_DEEP;
    if (!(error instanceof ParseError)) throw error;
    return { message: `is not valid CEL: ${error.summary}`, fix: 'write it like params.amount > 10 && target == "x"' };
  }
}

/** A rule must make sense for every action that it covers. */
function* ruleMistakes(definition: PolicyDefinition, rule: Rule): Generator<Mistake> {
  const declared = new Map<string, Action>(Object.entries(definition.actions));
  const named = [...declared.keys(), ...rule.action, ...definition.tiers.flatMap(({ scope }) => scope)];
  const covered = new Set(named.filter((name) => !isPattern(name) && inScope(rule.action, name)));
  for (const name of covered.size > 0 ? covered : rule.action) {
    const expression = parse(rule.when, factTypesOf(declared.get(name)), "boolean");
    if (!(expression instanceof Expression)) return yield expression;
    const params = Object.keys(declared.get(name)?.params ?? {});
    for (const fact of expression.reads.filter(isParam).filter((each) => !params.includes(nameOf(each)))) {
      const fix = didYouMean(nameOf(fact), params) ?? "declare it under actions, or narrow the rule's action";
      yield { message: `reads ${fact}, which ${name} does not declare`, fix };
    }
    yield* expressionMistakes(definition, expression);
  }
}

function* derivationMistakes(definition: PolicyDefinition, expression: Expression): Generator<Mistake> {
  const other = expression.reads.find((fact) => !isSignal(fact));
  if (other) yield { message: `reads ${other}`, fix: "a derived signal may read only other signals" };
  yield* expressionMistakes(definition, expression);
  if (expression.signals.length === 0) yield { message: "reads no signal", fix: "put the constant in the rule" };
}

function* expressionMistakes(definition: PolicyDefinition, expression: Expression): Generator<Mistake> {
  for (const { node } of expression.nodes) {
    const called = node.op === "call" || node.op === "rcall" ? node.args[0] : "";
    if (REFUSED_FUNCTIONS.has(called)) yield { message: `may not use ${called}()`, fix: REFUSED_FUNCTIONS.get(called) };
  }
  const signals = Object.keys(definition.signals);
  for (const name of expression.signals.map(nameOf).filter((each) => !signals.includes(each))) {
    yield {
      message: `reads the unknown signal "${name}"`,
      fix: didYouMean(name, signals) ?? "declare it under signals",
    };
  }
  const error = expression.typeError(derivedTypes(definition, expression));
  if (error) yield typeMistake(error);
  for (const signal of expression.signals) {
    const types = ["number", "string", "boolean"] as const;
    if (types.some((type) => !expression.typeError(new Map([[signal, type]])))) continue;
    yield { message: `uses ${signal} in a way that no value fits`, fix: "treat it as a number, text or a boolean" };
  }
}

/** An authority may answer with any type, but a derived signal's type follows from its expression. */
function derivedTypes({ signals }: PolicyDefinition, reader: Expression): FactTypes {
  return new Map(
    reader.signals.map((fact) => {
      const signal = signals[nameOf(fact)];
      const derivation = signal && "expression" in signal ? parse(signal.expression, new Map(), "value") : undefined;
      return [fact, derivation instanceof Expression ? derivation.resultType() : "any"];
    }),
  );
}

function typeMistake(error: string): Mistake {
  const fix = error.startsWith("Unknown variable")
    ? "read params.NAME, signals.NAME, target or tier, and put text in quotes"
    : "compare values of one type, as in params.amount > 10";
  return { message: `does not type-check: ${error.replace(/\b(double|int)\b(?!\()/g, "number")}`, fix };
}

function findCycle(sources: ReadonlyMap<string, string[]>): string[] | undefined {
  const cleared = new Set<string>();
  function search(names: Iterable<string>, trail: string[]): string[] | undefined {
    for (const name of names) {
      if (trail.includes(name)) return [...trail.slice(trail.indexOf(name)), name];
      const cycle = cleared.has(name) ? undefined : search(sources.get(name) ?? [], [...trail, name]);
      if (cycle) return cycle;
      cleared.add(name);
    }
    return undefined;
  }
  return search(sources.keys(), []);
}
