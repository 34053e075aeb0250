import { type ASTNode, ParseError, parse as parseCel } from "@marcbachmann/cel-js";
import { Expression, SIGNAL_TYPES } from "../cel/expression.js";
import { normalisePath } from "../cel/paths.js";
import { compilePattern } from "../cel/patterns.js";
import { sourceOf } from "../cel/print.js";
import { accessAt, callAt, isDeeperThan, isParam, isTotal, literalOf, nameOf } from "../cel/syntax.js";
import type { VariableTypes } from "../cel/tree.js";
import type { PolicyDefinition } from "../definition.js";
import { didYouMean, type Fault } from "../problems.js";
import { declaredMembersOf } from "../types/json-schema.js";
import { commonTypesOf } from "../variable-types.js";

/** A fault whose place the caller knows. */
export type Mistake = Omit<Fault, "path">;

const MAX_DEPTH = 100;
const TOO_DEEP: Mistake = { message: `is nested more than ${MAX_DEPTH} deep`, fix: "split it in two" };

export function parse(source: string, types: VariableTypes, gives: Expression["gives"]): Expression | Mistake {
  try {
    return isDeeperThan(MAX_DEPTH, parseCel(source).ast) ? TOO_DEEP : new Expression(source, types, gives);
  } catch (error) {
    if (error instanceof RangeError) return TOO_DEEP;
    if (!(error instanceof ParseError)) throw error;
    return { message: `is not valid CEL: ${error.summary}`, fix: 'write it like params.amount > 10 && target == "x"' };
  }
}

/** The mistakes that any expression can have, wherever it stands in the policy. */
export function* expressionMistakes(definition: PolicyDefinition, expression: Expression): Generator<Mistake> {
  yield* unknownNames("signal", expression.signals, Object.keys(definition.signals), "signals");
  yield* unknownNames("total", expression.reads.filter(isTotal), Object.keys(definition.history ?? {}), "history");
  for (const { node, variable } of expression.tree.nodes) {
    const mistake = variable ? undefined : (callMistake(expression, node) ?? memberMistake(expression, node));
    if (mistake) yield mistake;
  }
  const error = expression.typeError(derivedTypes(definition, expression));
  if (error) yield typeMistake(error);
  for (const signal of expression.signals.filter((each) => !expression.types.has(each))) {
    if (SIGNAL_TYPES.some((type) => !expression.typeError(new Map([[signal, { type }]])))) continue;
    yield { message: `uses ${signal} in a way that no value fits`, fix: "treat it as one type throughout" };
  }
}

function* unknownNames(noun: string, variables: string[], known: string[], key: string): Generator<Mistake> {
  for (const name of variables.map(nameOf).filter((each) => !known.includes(each))) {
    yield { message: `reads the unknown ${noun} "${name}"`, fix: didYouMean(name, known) ?? `declare it under ${key}` };
  }
}

function callMistake({ tree }: Expression, node: ASTNode): Mistake | undefined {
  const { name, args: [first, second] = [] } = callAt(node) ?? {};
  const tested = name === "has" && first ? tree.at(first).variable : undefined;
  if (tested && !isParam(tested)) {
    const fix = "it would turn unknown into false, and whenUnknown says what a missing value means";
    return { message: `may not use has() on ${tested}`, fix };
  }
  const text = second && literalOf(second);
  if (typeof text !== "string") return undefined;
  if (name === "within" && normalisePath(text) === undefined) {
    return { message: `gives within() the folder "${text}", which is not absolute`, fix: 'start it with "/"' };
  }
  if (name !== "glob" && name !== "matches") return undefined;
  const compiled = compilePattern(name === "glob" ? "glob" : "regex", text);
  if (typeof compiled !== "string") return undefined;
  const fix = name === "glob" ? "split it in two" : "use RE2 syntax, which has no look-arounds or back-references";
  return { message: `gives ${name}() a pattern that it cannot use: ${compiled}`, fix };
}

function memberMistake({ tree, types }: Expression, node: ASTNode): Mistake | undefined {
  const { owner, key } = accessAt(node) ?? {};
  const members = owner && declaredMembersOf(tree.schemaAt(owner, types));
  if (!members || typeof key !== "string" || members.includes(key)) return undefined;
  const fix = didYouMean(key, members) ?? "add it to the type's properties";
  return { message: `reads ${sourceOf(node)}, which its type does not declare`, fix };
}

/** An authority may answer with any type, but a derived signal's type follows from its expression. */
function derivedTypes(definition: PolicyDefinition, reader: Expression): VariableTypes {
  return new Map(
    reader.signals.flatMap((variable) => {
      const signal = definition.signals[nameOf(variable)];
      if (!signal || !("expression" in signal) || signal.type) return [];
      const derivation = parse(signal.expression, commonTypesOf(definition), "json");
      const type = derivation instanceof Expression ? derivation.resultType() : undefined;
      return type ? [[variable, { type }] as const] : [];
    }),
  );
}

function typeMistake(error: string): Mistake {
  const fix = error.startsWith("Unknown variable")
    ? "read params.NAME, signals.NAME, history.NAME, target, resource, tier, agent, operation or now, and put text in quotes"
    : "compare values of one type, as in params.amount > 10";
  const plain = error.replace(/\b(double|int)\b(?!\()/g, "number").replaceAll("google.protobuf.", "");
  return { message: `does not type-check: ${plain}`, fix };
}
