import { type ASTNode, Environment } from "@marcbachmann/cel-js";
import { itemSchemaOf, type JsonSchema, typesOf } from "../types/json-schema.js";
import { printWith } from "./print.js";
import { accessAt, callAt, isNumberLiteral } from "./syntax.js";
import { isCalendarField } from "./time-functions.js";
import type { Tree, VariableTypes } from "./tree.js";

const ADDED_FUNCTIONS = [
  "string.glob(string): bool",
  "string.within(string): bool",
  "host(string): string",
  "sum(list<double>): double",
  // The library's own take whole numbers.
  "string.substring(double): string",
  "string.substring(double, double): string",
  "string.indexOf(string, double): int",
  "string.lastIndexOf(string, double): int",
  "string.split(string, double): list<string>",
  "bytes.at(double): int",
  "timestamp(double): google.protobuf.Timestamp",
  // Used only in what is printed below.
  "__as(dyn, T): T",
];

const neverCalled = (): never => {
  throw new Error("this environment only checks types");
};

/** Knows the signature of every function that a condition may call. */
export const checker = new Environment({ limits: { maxDepth: 1000, maxAstNodes: 1_000_000 } });
checker.registerOperator("double % double", neverCalled);
for (const signature of ADDED_FUNCTIONS) checker.registerFunction(signature, neverCalled);

const GIVE_WHOLE_NUMBERS = ["size", "int", "uint", "indexOf", "lastIndexOf", "at"];
const ANY = "dyn(0)";

/** A literal of a declared type. */
function sampleOf(schema: JsonSchema | undefined): string {
  const [type, ...others] = typesOf(schema);
  if (others.length > 0) return ANY;
  if (type === "array") return `[${sampleOf(itemSchemaOf(schema))}]`;
  return { number: "(0.0)", string: '""', boolean: "true", object: `{"": ${ANY}}` }[type as "number"] ?? ANY;
}

/**
 * The CEL type of an expression, or what is wrong with it. The library checks a copy in which each variable is a literal
 * of its type and every number is fractional, so that one environment serves every policy and there is one kind of number.
 */
export function checkTypes(tree: Tree, types: VariableTypes): { type: string } | { error: string } {
  function print(node: ASTNode): string {
    const { variable } = tree.at(node);
    if (variable) return variable === "now" ? 'timestamp("")' : sampleOf(types.get(variable));
    if (isNumberLiteral(node)) return "(0.0)";
    if (node.op === "value" && node.args === null) return ANY;
    const { name = "", args = [] } = callAt(node) ?? {};
    if (name === "has" && args.length === 1 && args.every(accessAt)) return `__as(${args.map(print)}, true)`;
    const text = node.op === "[]" ? `${print(node.args[0])}[dyn(${print(node.args[1])})]` : printWith(node, print);
    if (GIVE_WHOLE_NUMBERS.includes(name) || isCalendarField(name)) return `double(${text})`;
    const member = accessAt(node) && tree.schemaAt(node, types);
    return member ? `__as(${text}, ${sampleOf(member)})` : text;
  }
  const { error, type = "" } = checker.check(print(tree.root));
  return error ? { error: error.summary } : { type };
}
